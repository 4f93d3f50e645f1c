/* The tracefile of geninfo(1). Functions that share source, as the instantiations of a template do,
 * are summed on its lines and branches. */
#include "export.h"

#include "count.h"
#include "growing.h"
#include "line_costs.h"
#include "outcomes.h"
#include "text.h"

#include <inttypes.h>
#include <string.h>

/* In the order of a file's section. */
typedef enum { FUNCTION, BRANCH, LINE } fact_type;

typedef struct {
  fb_position position;
  fact_type type;
  const char *name; /* Of a function. */
  uint32_t kind;
  uint32_t repeat; /* All sites within one use of a macro have the same position. */
  uint32_t outcome;
  uint64_t count;
  bool was_reached;
} fact;

typedef struct {
  fact *items;
  size_t count;
} fact_list;

static int compare_sites(const fact *left, const fact *right) {
  int order = strcmp(left->position.file, right->position.file);
  if (!order)
    order = fb_compare_numbers(left->type, right->type);
  if (!order && left->type == FUNCTION)
    return strcmp(left->name, right->name);
  if (!order)
    order = fb_compare_numbers(left->position.line, right->position.line);
  if (!order)
    order = fb_compare_numbers(left->position.column, right->position.column);
  return order ? order : fb_compare_numbers(left->kind, right->kind);
}

static int in_order(const void *left_item, const void *right_item) {
  const fact *left = left_item;
  const fact *right = right_item;
  int order = compare_sites(left, right);
  if (!order)
    order = fb_compare_numbers(left->repeat, right->repeat);
  return order ? order : fb_compare_numbers(left->outcome, right->outcome);
}

static void add_fact(fact_list *facts, fact item) {
  if (*item.position.file && item.position.line)
    APPENDED(facts->items, facts->count) = item;
}

/* Turns `repeat` from the number of a record into its rank among those at its position. */
static void number_repeats(fact *items, size_t count) {
  sort_items(items, count, sizeof *items, in_order);
  for (size_t i = 0; i < count; i++) {
    bool follows = i && compare_sites(&items[i - 1], &items[i]) == 0;
    items[i].repeat = follows ? items[i - 1].repeat + !items[i].outcome : 0;
  }
}

static void add_branches(fact_list *facts, const fb_table *table) {
  size_t first = facts->count;
  for (uint32_t i = 0; i < table->record_count; i++) {
    const fb_record *site = &table->records[i];
    bool was_reached = sum_outcomes(table->kind, site);
    for (uint32_t j = 0; j < count_outcomes(table->kind, site); j++)
      add_fact(facts, (fact){site->position, BRANCH, "", table->kind, i, j,
                             outcome_count(table->kind, site, j), was_reached});
  }
  if (facts->count > first)
    number_repeats(facts->items + first, facts->count - first);
}

static void add_function(fact_list *facts, const fb_function *function) {
  const fb_identity *identity = fb_function_identity(function);
  add_fact(facts, (fact){.position = identity->position,
                         .type = FUNCTION,
                         .name = identity->name,
                         .count = fb_function_invocations(function)});
  for (fb_kind kind = FB_BRANCH; kind <= FB_COMPGOTO; kind++)
    add_branches(facts, fb_function_find_table(function, kind));
  line_costs costs = costs_of_lines(function);
  for (size_t i = 0; i < costs.count; i++)
    add_fact(facts, (fact){.position = {costs.lines[i].file, costs.lines[i].line, 0},
                           .type = LINE,
                           .count = costs.lines[i].executions});
  free(costs.lines);
}

/* genhtml refuses a branch on a line that has no count, as that of a `do` or of a lone `&&`. */
static void add_branch_lines(fact_list *facts, size_t count) {
  for (size_t i = 0; i < count;) {
    fact line = {.position = facts->items[i].position, .type = LINE};
    line.position.column = 0;
    bool is_branch = facts->items[i].type == BRANCH;
    do
      line.count = fb_add_counts(line.count, facts->items[i++].count);
    while (i < count && facts->items[i].outcome);
    if (is_branch && !bsearch(&line, facts->items, count, sizeof line, in_order)) {
      line.outcome = 1;
      add_fact(facts, line);
    }
  }
}

/* A line that only its branches vouch for has an `outcome`, and takes their highest count. */
static void sum_facts(fact_list *facts) {
  sort_items(facts->items, facts->count, sizeof(fact), in_order);
  size_t kept = 0;
  for (size_t i = 0; i < facts->count; i++) {
    const fact *next = &facts->items[i];
    if (!kept || in_order(&facts->items[kept - 1], next) != 0) {
      facts->items[kept++] = *next;
      continue;
    }
    fact *sum = &facts->items[kept - 1];
    sum->was_reached |= next->was_reached;
    if (next->type != LINE || !next->outcome)
      sum->count = fb_add_counts(sum->count, next->count);
    else if (next->count > sum->count)
      sum->count = next->count;
  }
  facts->count = kept;
}

static void write_functions(FILE *out, const fact *items, size_t count) {
  for (size_t i = 0; i < 2 * count; i++) {
    const fact *function = &items[i % count];
    if (i < count)
      fprintf(out, "FN:%" PRIu32 ",", function->position.line);
    else
      fprintf(out, "FNDA:%" PRIu64 ",", function->count);
    print_text_without(out, function->name, ",");
    fputc('\n', out);
  }
}

static void write_branches(FILE *out, const fact *items, size_t count) {
  for (size_t i = 0, block = 0; i < count; i++) {
    if (i && !items[i].outcome)
      block = items[i].position.line == items[i - 1].position.line ? block + 1 : 0;
    fprintf(out, "BRDA:%" PRIu32 ",%zu,%" PRIu32 ",", items[i].position.line, block,
            items[i].outcome);
    if (items[i].was_reached)
      fprintf(out, "%" PRIu64 "\n", items[i].count);
    else
      fputs("-\n", out);
  }
}

static void write_lines(FILE *out, const fact *items, size_t count) {
  for (size_t i = 0; i < count; i++)
    fprintf(out, "DA:%" PRIu32 ",%" PRIu64 "\n", items[i].position.line, items[i].count);
}

/* Writes the section of the first fact's file, and returns the first fact of the next. */
static const fact *write_section(FILE *out, const fact *next, const fact *end) {
  static const struct {
    const char *total;
    void (*write)(FILE *, const fact *, size_t);
  } parts[] = {[FUNCTION] = {"FN", write_functions},
               [BRANCH] = {"BR", write_branches},
               [LINE] = {"L", write_lines}};
  const char *file = next->position.file;
  fputs("TN:\nSF:", out);
  print_text(out, file);
  fputc('\n', out);
  for (fact_type type = FUNCTION; type <= LINE; type++) {
    const fact *first = next;
    size_t hit = 0;
    for (; next < end && next->type == type && strcmp(next->position.file, file) == 0; next++)
      hit += next->count != 0;
    parts[type].write(out, first, (size_t)(next - first));
    fprintf(out, "%sF:%td\n%sH:%zu\n", parts[type].total, next - first, parts[type].total, hit);
  }
  fputs("end_of_record\n", out);
  return next;
}

static bool write_lcov(FILE *out, fb_profile *profile, const fb_function *const *functions,
                       size_t count) {
  (void)profile;
  fact_list facts = {0};
  for (size_t i = 0; i < count; i++)
    add_function(&facts, functions[i]);
  if (!facts.count) {
    fail("the feedback has no source positions, which lcov needs; Open64's files never have them");
    return false;
  }
  sum_facts(&facts);
  add_branch_lines(&facts, facts.count);
  sum_facts(&facts);
  for (const fact *next = facts.items, *end = next + facts.count; next < end;)
    next = write_section(out, next, end);
  free(facts.items);
  return true;
}

static const export_format lcov_format = {.name = "lcov",
                                          .summary =
                                              "Line, function and branch coverage, for genhtml",
                                          .write = write_lcov};
REGISTER_FORMAT(lcov_format)
