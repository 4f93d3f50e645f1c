#include "export/lcov_facts.h"

#include "analysis/line_costs.h"
#include "analysis/outcomes.h"
#include "support/count.h"
#include "support/dynamic_array.h"

#include <string.h>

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

/* On entry, `repeat` is the index of a decision's record. This changes it to the decision's rank
 * among those at the same position, which is the same in every instantiation of a template. */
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

void sort_facts(fact_list *facts) {
  sort_items(facts->items, facts->count, sizeof(fact), in_order);
}

/* Sorts the facts, and joins those about the same thing. */
static void sum_facts(fact_list *facts) {
  sort_facts(facts);
  size_t kept = 0;
  for (size_t i = 0; i < facts->count; i++) {
    const fact *next = &facts->items[i];
    if (!kept || in_order(&facts->items[kept - 1], next) != 0) {
      facts->items[kept++] = *next;
      continue;
    }
    fact *sum = &facts->items[kept - 1];
    sum->was_reached |= next->was_reached;
    sum->count = fb_add_counts(sum->count, next->count);
  }
  facts->count = kept;
}

/* A function or a decision can be on a line that has no code, as a `do` or a lone `&&` is. */
static void add_missing_lines(fact_list *facts) {
  for (size_t i = 0, count = facts->count; i < count; i++) {
    fb_position place = facts->items[i].position;
    if (facts->items[i].type != LINE && !facts->items[i].outcome)
      add_fact(facts, (fact){.position = {place.file, place.line, 0}, .type = LINE});
  }
}

fact_list collect_facts(const fb_function *const *functions, size_t count) {
  fact_list facts = {0};
  for (size_t i = 0; i < count; i++)
    add_function(&facts, functions[i]);
  sum_facts(&facts);
  add_missing_lines(&facts);
  sum_facts(&facts);
  return facts;
}
