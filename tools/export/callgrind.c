/* The grammar is in docs/callgrind.md. Valgrind's manual has that of jumps wrong. */
#include "analysis/inclusive_costs.h"
#include "export/export.h"
#include "support/memory.h"

#include "analysis/call_graph.h"
#include "analysis/records.h"
#include "support/count.h"
#include "support/dynamic_array.h"
#include "support/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Bounds the search for a block with a position, since those without one can form a loop. */
enum { MOST_EMPTY_BLOCKS = 16 };

static const char outside_name[] = "(uninstrumented code)";

typedef struct {
  fb_position from;
  fb_position to;
  uint64_t taken;
  uint64_t executed; /* 0 for a jump without a condition. */
} jump;

typedef struct {
  FILE *out;
  call_graph graph;
  bool *file_named;
  bool *function_named;
  const char *file; /* That of the positions now being written. */
  uint64_t instructions;
  uint64_t executions;
  jump *jumps; /* Of the function now being written. */
  size_t jump_count;
  const extras *extras;
  uint64_t dead_bytes[DEAD_COSTS];
} writer;

/* Readers of the format drop leading spaces and would take a blank name for a reference to an
 * earlier one, so the first space is escaped. */
static void write_plain_name(FILE *out, const char *name) {
  if (*name == ' ')
    fputs("\\x20", out);
  print_text(out, *name ? name + (*name == ' ') : "???");
}

/* Writes a name in compressed form: `(N) name` the first time, and only `(N)` after that. */
static void write_name(writer *state, const char *key, size_t number, bool *named,
                       const char *name) {
  fprintf(state->out, "%s=(%zu)", key, number + 1);
  if (!named[number]) {
    fputc(' ', state->out);
    write_plain_name(state->out, name);
  }
  named[number] = true;
  fputc('\n', state->out);
}

static void write_file(writer *state, const char *key, const char *file) {
  write_name(state, key, file_number(&state->graph, file), state->file_named, file);
}

static void switch_file(writer *state, const char *file) {
  if (strcmp(file, state->file) != 0)
    write_file(state, "fi", file);
  state->file = file;
}

static void start_function(writer *state, size_t number, const char *name, const char *file) {
  fputc('\n', state->out);
  write_file(state, "fl", state->file = file);
  write_name(state, "fn", number, state->function_named, name);
}

/* Ends a cost line with the dead and killing bytes, if the file has those events, and `Most`. */
static void end_costs(const writer *state, const uint64_t *dead, uint64_t most) {
  if (state->extras->dead_writes)
    fprintf(state->out, " %" PRIu64 " %" PRIu64, dead[COST_DEAD], dead[COST_KILLING]);
  fprintf(state->out, " %" PRIu64 "\n", most);
}

static void take_dead_costs(uint64_t *sums, extra_cost *cost) {
  cost->is_written = true;
  for (int kind = 0; kind < DEAD_COSTS; kind++)
    sums[kind] = fb_add_counts(sums[kind], cost->costs[kind]);
}

/* A call's cost is the bytes of all the call paths that lead through it. */
static void end_costs_of_call(writer *state, const char *caller, const graph_call *call) {
  uint64_t sums[DEAD_COSTS] = {0};
  size_t count = 0;
  extra_cost *costs = extra_costs_of(state->extras, caller, &count);
  for (size_t i = 0; i < count; i++)
    if (!costs[i].is_written && costs[i].callee && costs[i].line == call->position.line &&
        strcmp(costs[i].file, call->position.file) == 0 &&
        strcmp(costs[i].callee->function, state->graph.nodes[call->callee].linkage_name) == 0)
      take_dead_costs(sums, &costs[i]);
  end_costs(state, sums, rounded_cost(call->share.most.instructions));
}

static bool has_code_in(const graph_node *node, const char *file) {
  for (size_t i = 0; i < node->lines.count; i++)
    if (strcmp(node->lines.lines[i].file, file) == 0)
      return true;
  return false;
}

/* Writes the dead and killing bytes of the function's own lines. Static functions can share a name,
 * so the costs must also be in a file that the function has code in. */
static void write_dead_bytes(writer *state, const graph_node *node) {
  size_t count = 0;
  extra_cost *costs = extra_costs_of(state->extras, node->linkage_name, &count);
  for (size_t i = 0; i < count; i++) {
    if (costs[i].is_written || costs[i].callee || !has_code_in(node, costs[i].file))
      continue;
    switch_file(state, costs[i].file);
    fprintf(state->out, "%" PRIu64 " 0 0", costs[i].line);
    end_costs(state, costs[i].costs, 0);
    take_dead_costs(state->dead_bytes, &costs[i]);
  }
}

static void write_call(writer *state, const char *caller, const graph_call *call) {
  const graph_node *callee = &state->graph.nodes[call->callee];
  switch_file(state, call->position.file);
  /* callgrind_annotate shortens the paths of `fl` but not of `cfi`, and would list the callee
   * twice. */
  if (strcmp(callee->position.file, state->file) != 0)
    write_file(state, "cfi", callee->position.file);
  write_name(state, "cfn", call->callee, state->function_named, callee->name);
  fprintf(state->out, "calls=%" PRIu64 " %" PRIu32 "\n%" PRIu32 " %" PRIu64 " %" PRIu64,
          call->count, callee->position.line, call->position.line,
          rounded_cost(call->share.least.instructions), rounded_cost(call->share.least.executions));
  end_costs_of_call(state, caller, call);
}

static void write_jump(writer *state, const jump *item) {
  switch_file(state, item->from.file);
  if (strcmp(item->to.file, item->from.file) != 0)
    write_file(state, "jfi", item->to.file);
  if (item->executed)
    fprintf(state->out, "jcnd=%" PRIu64 "/%" PRIu64, item->taken, item->executed);
  else
    fprintf(state->out, "jump=%" PRIu64, item->taken);
  fprintf(state->out, " %" PRIu32 "\n%" PRIu32 "\n", item->to.line, item->from.line);
}

static void add_jump(writer *state, jump item) {
  if (item.taken && item.from.line && item.to.line)
    APPENDED(state->jumps, state->jump_count) = item;
}

static int compare_ends(const jump *left, const jump *right) {
  int order = compare_lines(left->from.file, left->from.line, right->from.file, right->from.line);
  return order ? order
               : compare_lines(left->to.file, left->to.line, right->to.file, right->to.line);
}

static int conditional_first(const void *left_item, const void *right_item) {
  const jump *left = left_item;
  const jump *right = right_item;
  int order = compare_ends(left, right);
  if (!order)
    order = fb_compare_numbers(right->executed, left->executed);
  return order ? order : fb_compare_numbers(right->taken, left->taken);
}

/* Returns the position that a jump to a block arrives at, looking through blocks that have none.
 * The line is 0 for the unwinder's pseudo-block, and for the block that all computed gotos pass
 * through. */
static fb_position start_of(const fb_table *blocks, int64_t number) {
  const fb_record *block = &blocks->records[number];
  for (int i = 0; i < MOST_EMPTY_BLOCKS; i++)
    if (!block->position.line && block->size && block->entry_count == 1)
      block = &blocks->records[block->entries[0].value];
  return block->line_count ? block->lines[0] : block->position;
}

static bool has_two_ways(const fb_table *blocks, const fb_record *block) {
  return block->entry_count == 2 && blocks->records[block->entries[1].value].size;
}

static void add_block_jumps(writer *state, const fb_table *blocks, uint32_t number) {
  const fb_record *block = &blocks->records[number];
  fb_position from = block->line_count ? block->lines[block->line_count - 1] : block->position;
  bool is_conditional = has_two_ways(blocks, block);
  bool is_switch = block->entry_count > 2;
  uint64_t executed =
      is_conditional ? fb_add_counts(block->entries[0].count, block->entries[1].count) : 0;
  size_t count = 0;
  fb_entry *edges = distinct_edges(block, &count);
  for (size_t i = 0; i < count; i++) {
    fb_position to = start_of(blocks, edges[i].value);
    bool runs_on = to.line == from.line || (edges[i].value == number + 1 && to.line > from.line);
    if (is_conditional || is_switch || !runs_on)
      add_jump(state, (jump){from, to, edges[i].count, executed});
  }
  free(edges);
}

static void add_computed_goto(writer *state, const fb_record *site) {
  for (uint32_t i = 0; i < site->entry_count; i++) {
    fb_position label = {site->position.file, (uint32_t)site->entries[i].value, 0};
    add_jump(state, (jump){site->position, label, site->entries[i].count, 0});
  }
}

static void write_jumps(writer *state, const fb_function *function) {
  for (size_t i = 0; i < fb_function_table_count(function); i++) {
    const fb_table *table = fb_function_table(function, i);
    for (uint32_t j = 0; j < table->record_count; j++) {
      if (table->kind == FB_BLOCK)
        add_block_jumps(state, table, j);
      else if (table->kind == FB_COMPGOTO)
        add_computed_goto(state, &table->records[j]);
    }
  }
  /* KCachegrind adds up all the jumps between two lines. On `} else if (c)`, the unconditional jump
   * at the brace would be added to the tests of `c`, so it is left out. */
  sort_items(state->jumps, state->jump_count, sizeof(jump), conditional_first);
  for (size_t i = 0, first = 0; i < state->jump_count; i++) {
    if (compare_ends(&state->jumps[first], &state->jumps[i]) != 0)
      first = i;
    if (state->jumps[i].executed || !state->jumps[first].executed)
      write_jump(state, &state->jumps[i]);
  }
  state->jump_count = 0;
}

static void write_function(writer *state, size_t number) {
  const graph_node *node = &state->graph.nodes[number];
  start_function(state, number, node->name, node->position.file);
  for (size_t i = 0; i < node->lines.count; i++) {
    const line_cost *cost = &node->lines.lines[i];
    if (!cost->executions && !cost->instructions)
      continue;
    switch_file(state, cost->file);
    fprintf(state->out, "%" PRIu32 " %" PRIu64 " %" PRIu64, cost->line, cost->instructions,
            cost->executions);
    end_costs(state, (uint64_t[DEAD_COSTS]){0}, cost->instructions);
    state->instructions = fb_add_counts(state->instructions, cost->instructions);
    state->executions = fb_add_counts(state->executions, cost->executions);
  }
  write_dead_bytes(state, node);
  for (size_t i = 0; i < node->call_count; i++)
    write_call(state, node->linkage_name, &node->calls[i]);
  if (node->function)
    write_jumps(state, node->function);
}

/* Writes the calls that come from uninstrumented code. Readers find a function's inclusive cost by
 * adding up the calls into it, so no call may be missing. */
static void write_outside_calls(writer *state) {
  start_function(state, state->graph.node_count, outside_name, "");
  for (size_t i = 0; i < state->graph.function_count; i++) {
    const graph_node *node = &state->graph.nodes[i];
    if (node->outside_calls)
      write_call(state, "",
                 &(graph_call){.callee = i,
                               .position = {"", 0, 0},
                               .count = node->outside_calls,
                               .share = node->from_outside.share});
  }
}

/* A trace has no call graph by which to number names, so each use of a name defines a new
 * number. */
static void write_traced_name(FILE *out, size_t *number, const char *key, const char *name) {
  fprintf(out, "%s=(%zu) ", key, ++*number);
  write_plain_name(out, name);
  fputc('\n', out);
}

static void write_traced_function(FILE *out, size_t numbers[2], bool is_callee, const char *file,
                                  const char *function) {
  char *name = demangle(*function ? function : outside_name, true);
  write_traced_name(out, &numbers[0], is_callee ? "cfi" : "fl", file);
  write_traced_name(out, &numbers[1], is_callee ? "cfn" : "fn", name);
  free(name);
}

static void write_trace(FILE *out, const extras *found) {
  size_t numbers[2] = {0, 0};
  uint64_t totals[TRACE_COSTS] = {0};
  fputs("events: Reads Writes Calls\n", out);
  for (size_t i = 0; i < found->cost_count; i++) {
    const extra_cost *cost = &found->costs[i];
    if (!i || cost->function != cost[-1].function || cost->file != cost[-1].file) {
      fputc('\n', out);
      write_traced_function(out, numbers, false, cost->file, cost->function);
    }
    if (cost->callee) {
      write_traced_function(out, numbers, true, cost->callee->file, cost->callee->function);
      fprintf(out, "calls=%" PRIu64 " %" PRIu32 "\n", cost->calls, cost->callee->line);
    }
    fprintf(out, "%" PRIu64, cost->line);
    for (int kind = 0; kind < TRACE_COSTS; kind++) {
      fprintf(out, " %" PRIu64, cost->costs[kind]);
      totals[kind] += cost->callee ? 0 : cost->costs[kind];
    }
    fputc('\n', out);
  }
  fprintf(out, "\ntotals: %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", totals[COST_READS],
          totals[COST_WRITES], totals[COST_CALLS]);
}

static bool write_callgrind(FILE *out, fb_profile *profile, const fb_function *const *functions,
                            size_t count) {
  const extras *found = export_extras();
  fputs("# callgrind format\n"
        "version: 1\n"
        "creator: instr " INSTR_VERSION "\n"
        "positions: line\n",
        out);
  if (found->trace) {
    write_trace(out, found);
    return true;
  }
  writer state = {
      .out = out, .graph = build_call_graph(profile, functions, count), .extras = found};
  bound_inclusive_costs(&state.graph);
  state.file_named = allocate(state.graph.file_count, sizeof(bool));
  state.function_named = allocate(state.graph.node_count + 1, sizeof(bool));
  fputs("desc: Inclusive costs: a function's is at least Instr and at most Most\n"
        "event: Instr : Estimated instructions (inclusive: at least)\n"
        "event: Exec : Line executions (inclusive: at least)\n"
        "event: Most : Estimated instructions (inclusive: at most)\n",
        out);
  fputs(found->dead_writes ? "event: Dead : Bytes written in vain\n"
                             "event: Killing : Dead bytes overwritten\n"
                             "events: Instr Exec Dead Killing Most\n"
                           : "events: Instr Exec Most\n",
        out);
  for (size_t i = 0; i < state.graph.node_count; i++) {
    const graph_node *node = &state.graph.nodes[i];
    if (node->self.instructions > 0 || node->call_count || (node->function && node->invocations))
      write_function(&state, i);
  }
  write_outside_calls(&state);
  fprintf(out, "\ntotals: %" PRIu64 " %" PRIu64, state.instructions, state.executions);
  end_costs(&state, state.dead_bytes, state.instructions);
  free(state.jumps);
  free(state.file_named);
  free(state.function_named);
  free_call_graph(&state.graph);
  return true;
}

static const export_format callgrind_format = {
    .name = "callgrind",
    .summary = "Costs, calls and jumps, for KCachegrind and callgrind_annotate",
    .has_extras = true,
    .write = write_callgrind};
REGISTER_FORMAT(callgrind_format)
