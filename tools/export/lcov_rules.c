#include "export/lcov_rules.h"

#include "support/count.h"
#include "support/memory.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>

/* What is on a line. */
typedef struct {
  bool made_decision;
  bool ran_function;
  bool starts_other_than_lambda;
  bool cannot_start_function; /* By rule 3. */
} line_state;

/* The facts of one source file. Every function and decision is on one of its lines. */
typedef struct {
  fact *functions;
  fact *branches;
  fact *lines;
  size_t line_count;
  line_state *states; /* One for each line. */
} section;

static int by_line_number(const void *left, const void *right) {
  return fb_compare_numbers(((const fact *)left)->position.line,
                            ((const fact *)right)->position.line);
}

static size_t line_of(const section *file, const fact *item) {
  const fact *line = bsearch(item, file->lines, file->line_count, sizeof *line, by_line_number);
  return (size_t)(line - file->lines);
}

/* With --demangle-cpp, genhtml knows a lambda by its name, and lets it end no function. */
static bool is_lambda(const fact *function) {
  char *name = demangle(function->name, true);
  bool found = strstr(name, "{lambda(") != NULL;
  free(name);
  return found;
}

static void raise_count(fact *line, uint64_t count) {
  if (count > line->count)
    line->count = count;
}

/* Applies rule 1, and fills in the states. */
static void count_lines(section *file) {
  bool *has_count = allocate(file->line_count, sizeof *has_count);
  for (size_t i = 0; i < file->line_count; i++)
    has_count[i] = file->lines[i].count != 0;
  for (const fact *next = file->functions; next < file->lines;) {
    const fact *first = next;
    size_t line = line_of(file, first);
    uint64_t count = 0;
    do
      count = fb_add_counts(count, next++->count);
    while (next < file->lines && next->outcome);
    if (!has_count[line])
      raise_count(&file->lines[line], count);
    line_state *state = &file->states[line];
    if (first->type == BRANCH) {
      state->made_decision |= count != 0;
      continue;
    }
    state->ran_function |= count != 0;
    state->starts_other_than_lambda = state->starts_other_than_lambda || !is_lambda(first);
  }
  free(has_count);
}

/* Returns the number of the last suitable line up to `from`, or else that of the first after it. If
 * there is none, it returns 0, and a fact on that line is dropped. */
static uint32_t nearby_line(const section *file, size_t from,
                            bool (*suits)(const section *file, size_t line)) {
  for (size_t line = from + 1; line-- > 0;)
    if (suits(file, line))
      return file->lines[line].position.line;
  for (size_t line = from + 1; line < file->line_count; line++)
    if (suits(file, line))
      return file->lines[line].position.line;
  return 0;
}

static bool may_hold_decisions(const section *file, size_t line) {
  return file->states[line].made_decision || !file->lines[line].count;
}

/* Applies rule 2. A decision that moves goes after those of its new line. */
static void move_decisions(const section *file) {
  uint32_t moved = 0;
  for (fact *branch = file->branches; branch < file->lines; branch++) {
    size_t line = line_of(file, branch);
    if (may_hold_decisions(file, line))
      continue;
    moved += !branch->outcome;
    branch->position.line = nearby_line(file, line, may_hold_decisions);
    branch->position.column = UINT32_MAX;
    branch->repeat = moved;
  }
}

static bool starts_function_that_ran(const section *file, size_t line) {
  return file->states[line].ran_function;
}

/* Applies rule 3. The nearest earlier function that ran is usually the enclosing one. */
static void move_functions(const section *file) {
  bool later_line_ran = false; /* One from here to the start of the next function. */
  for (size_t line = file->line_count; line-- > 0;) {
    line_state *state = &file->states[line];
    later_line_ran |= file->lines[line].count != 0;
    state->cannot_start_function = later_line_ran && !state->ran_function;
    if (state->starts_other_than_lambda && !state->cannot_start_function)
      later_line_ran = false;
  }
  for (fact *function = file->functions; function < file->branches; function++) {
    size_t line = line_of(file, function);
    if (file->states[line].cannot_start_function)
      function->position.line = nearby_line(file, line, starts_function_that_ran);
  }
}

static fact *skip_facts(fact *next, const fact *end, const char *file, fact_type type) {
  while (next < end && next->type == type && strcmp(next->position.file, file) == 0)
    next++;
  return next;
}

void make_consistent(fact_list *facts) {
  for (fact *next = facts->items, *end = next + facts->count; next < end;) {
    const char *path = next->position.file;
    section file = {.functions = next};
    file.branches = skip_facts(file.functions, end, path, FUNCTION);
    file.lines = skip_facts(file.branches, end, path, BRANCH);
    next = skip_facts(file.lines, end, path, LINE);
    file.line_count = (size_t)(next - file.lines);
    file.states = allocate(file.line_count, sizeof(line_state));
    count_lines(&file);
    move_decisions(&file);
    move_functions(&file);
    free(file.states);
  }
  size_t kept = 0;
  for (size_t i = 0; i < facts->count; i++)
    if (facts->items[i].position.line)
      facts->items[kept++] = facts->items[i];
  facts->count = kept;
  sort_facts(facts);
}
