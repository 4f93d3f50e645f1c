/* Each block proposes its count for each of its source lines; such a proposal is a claim. A line's
 * count is the highest claim on it, since a sum would count `a ? b : c` twice. */
#include "analysis/line_costs.h"

#include "analysis/outcomes.h"
#include "support/count.h"
#include "support/dynamic_array.h"
#include "support/memory.h"

#include <string.h>

typedef struct {
  line_cost cost;
  /* A weak claim counts only if the line has no other. The branch that ends a block has the
   * position of the closing brace, so on the line `} else if (c)` it must yield to the test of `c`.
   * Cleanup code for exceptions also has the position of a closing brace. */
  bool is_weak;
} claim;

/* A call that did not return exactly once each time, as exit() and setjmp() do not. The lines after
 * it in its block have a different count from those before. */
typedef struct {
  fb_position position;
  uint64_t entries;
  uint64_t exits;
} leak;

typedef struct {
  const fb_function *function;
  leak *leaks;
  size_t leak_count;
  bool returns_twice; /* One of its calls does, as setjmp() and fork() can. */
  claim *claims;
  size_t claim_count;
} survey;

int compare_lines(const char *left_file, uint32_t left_line, const char *right_file,
                  uint32_t right_line) {
  int order = left_file == right_file ? 0 : strcmp(left_file, right_file);
  return order ? order : fb_compare_numbers(left_line, right_line);
}

/* Compares line costs. It serves for claims too, whose first field is one. */
static int by_line(const void *left_item, const void *right_item) {
  const line_cost *left = left_item;
  const line_cost *right = right_item;
  return compare_lines(left->file, left->line, right->file, right->line);
}

const line_cost *find_line(const line_costs *costs, fb_position position) {
  line_cost key = {.file = position.file, .line = position.line};
  return costs->count ? bsearch(&key, costs->lines, costs->count, sizeof key, by_line) : NULL;
}

static int by_line_and_entries(const void *left_item, const void *right_item) {
  const leak *left = left_item;
  const leak *right = right_item;
  int order = compare_lines(left->position.file, left->position.line, right->position.file,
                            right->position.line);
  return order ? order : fb_compare_numbers(left->entries, right->entries);
}

static void find_leaks(survey *state) {
  const fb_table *calls = fb_function_find_table(state->function, FB_CALL);
  for (uint32_t i = 0; i < calls->record_count; i++) {
    const fb_record *call = &calls->records[i];
    state->returns_twice |= call->counts[FB_EXIT] > call->counts[FB_ENTRY];
    if (call->counts[FB_ENTRY] != call->counts[FB_EXIT])
      APPENDED(state->leaks, state->leak_count) =
          (leak){call->position, call->counts[FB_ENTRY], call->counts[FB_EXIT]};
  }
  sort_items(state->leaks, state->leak_count, sizeof(leak), by_line_and_entries);
}

/* Returns the count after `line`, in a block that reached it `count` times. A call's record does
 * not say which block it is in, so it is recognised by its line and its number of entries. */
static uint64_t count_after(const survey *state, fb_position line, uint64_t count) {
  leak key = {line, count, 0};
  const leak *found = state->leak_count ? bsearch(&key, state->leaks, state->leak_count, sizeof key,
                                                  by_line_and_entries)
                                        : NULL;
  return found ? found->exits : count;
}

static uint64_t times(uint64_t count, uint64_t factor) {
  return factor && count > UINT64_MAX / factor ? UINT64_MAX : count * factor;
}

/* Marks the blocks that can be reached without an exception. Exceptions pass through a pseudo-block
 * of size 0 that stands for the unwinder, so the search stops there. */
static bool *find_ordinary_blocks(const fb_table *blocks) {
  bool *is_ordinary = allocate(blocks->record_count, sizeof(bool));
  int64_t *pending = allocate(blocks->record_count, sizeof *pending);
  is_ordinary[0] = true;
  for (size_t depth = 1; depth;) {
    const fb_record *block = &blocks->records[pending[--depth]];
    for (uint32_t i = 0; block->size && i < block->entry_count; i++) {
      int64_t next = block->entries[i].value;
      if (!is_ordinary[next])
        pending[depth++] = next;
      is_ordinary[next] = true;
    }
  }
  free(pending);
  return is_ordinary;
}

/* Marks each block that may be in a loop. However the blocks are numbered, those of a loop each lie
 * between the two ends of an edge that leads backwards. */
static bool *find_loop_blocks(const fb_table *blocks) {
  bool *is_in_loop = allocate(blocks->record_count, sizeof(bool));
  int64_t earliest_target = INT64_MAX;
  for (uint32_t i = blocks->record_count; i-- > 0;) {
    const fb_record *block = &blocks->records[i];
    for (uint32_t j = 0; j < block->entry_count; j++)
      if (block->entries[j].count && block->entries[j].value < earliest_target)
        earliest_target = block->entries[j].value;
    is_in_loop[i] = earliest_target <= i || block->counts[0] > blocks->records[0].counts[0];
  }
  return is_in_loop;
}

static void claim_lines(survey *state, const fb_record *block, bool is_ordinary, bool is_in_loop) {
  uint64_t count = block->counts[0];
  bool repeats = count && (is_in_loop || state->returns_twice);
  fb_position start = fb_function_identity(state->function)->position;
  if (!block->line_count)
    APPENDED(state->claims, state->claim_count) = (claim){
        {start.file, start.line, 0, times(count, block->size), count ? block->size : 0, repeats},
        true};
  bool ends_in_bare_jump = block->entry_count == 1 && (block->line_count > 1 || block->size == 1);
  for (uint32_t i = 0; i < block->line_count; i++) {
    fb_position line = block->lines[i];
    uint32_t size = block->size / block->line_count + (i < block->size % block->line_count);
    APPENDED(state->claims, state->claim_count) =
        (claim){{line.file, line.line, count, times(count, size), count ? size : 0, repeats},
                !is_ordinary || (ends_in_bare_jump && i + 1 == block->line_count)};
    count = count_after(state, line, count);
  }
}

static void add_instructions(line_cost *sum, const line_cost *part) {
  sum->instructions = fb_add_counts(sum->instructions, part->instructions);
  sum->size += part->size;
  sum->repeats |= part->repeats;
}

static void settle_claims(survey *state, line_costs *costs) {
  sort_items(state->claims, state->claim_count, sizeof(claim), by_line);
  for (size_t i = 0; i < state->claim_count;) {
    claim best = state->claims[i];
    line_cost sum = {.file = best.cost.file, .line = best.cost.line};
    for (; i < state->claim_count && by_line(&state->claims[i], &best) == 0; i++) {
      const claim *next = &state->claims[i];
      add_instructions(&sum, &next->cost);
      if (next->is_weak == best.is_weak ? next->cost.executions > best.cost.executions
                                        : best.is_weak)
        best = *next;
    }
    sum.executions = best.cost.executions;
    APPENDED(costs->lines, costs->count) = sum;
  }
  state->claim_count = 0;
}

/* Feedback from Open64 has no blocks. Each event that it counted stands for one instruction. */
static line_cost cost_without_blocks(const fb_function *function) {
  fb_position start = fb_function_identity(function)->position;
  uint64_t invocations = fb_function_invocations(function);
  line_cost cost = {start.file, start.line, invocations, invocations, 0, true};
  for (size_t i = 0; i < fb_function_table_count(function); i++) {
    const fb_table *table = fb_function_table(function, i);
    for (uint32_t j = 0; j < table->record_count; j++)
      cost.instructions =
          fb_add_counts(cost.instructions, sum_outcomes(table->kind, &table->records[j]));
  }
  return cost;
}

static void sum_line_costs(line_costs *costs) {
  sort_items(costs->lines, costs->count, sizeof(line_cost), by_line);
  size_t kept = 0;
  for (size_t i = 0; i < costs->count; i++) {
    const line_cost *next = &costs->lines[i];
    if (!kept || by_line(&costs->lines[kept - 1], next) != 0) {
      costs->lines[kept++] = *next;
      continue;
    }
    line_cost *sum = &costs->lines[kept - 1];
    sum->executions = fb_add_counts(sum->executions, next->executions);
    add_instructions(sum, next);
  }
  costs->count = kept;
}

line_costs costs_of_lines(const fb_function *function) {
  survey state = {.function = function};
  line_costs costs = {0};
  find_leaks(&state);
  /* A function that was built at several -O levels has a table of blocks for each. They come from
   * different runs, so their costs are added. */
  for (size_t i = 0; i < fb_function_table_count(function); i++) {
    const fb_table *blocks = fb_function_table(function, i);
    if (blocks->kind != FB_BLOCK || !blocks->record_count)
      continue;
    fb_position start = fb_function_identity(function)->position;
    APPENDED(state.claims, state.claim_count) =
        (claim){{start.file, start.line, blocks->records[0].counts[0], 0, 0, false}, false};
    bool *is_in_loop = find_loop_blocks(blocks);
    bool *is_ordinary = find_ordinary_blocks(blocks);
    for (uint32_t j = 0; j < blocks->record_count; j++)
      claim_lines(&state, &blocks->records[j], is_ordinary[j], is_in_loop[j]);
    free(is_in_loop);
    free(is_ordinary);
    settle_claims(&state, &costs);
  }
  if (!costs.count)
    APPENDED(costs.lines, costs.count) = cost_without_blocks(function);
  free(state.leaks);
  free(state.claims);
  sum_line_costs(&costs);
  return costs;
}
