#include "driver/order_graph.h"

#include "support/count.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

/* As in LLVM, hot blocks are those that make up this many millionths of all executions. */
enum { HOT_SHARE = 990000 };

static uint64_t least_hot_count(const fb_summary *summary) {
  for (size_t i = 0; i < summary->cutoff_count; i++)
    if (summary->cutoffs[i].share >= HOT_SHARE && summary->cutoffs[i].min_count)
      return summary->cutoffs[i].min_count;
  return 1;
}

/* A function that was entered before the program reset its counts has no invocations, only
 * blocks. */
static bool has_run(const fb_function *function) {
  const fb_table *blocks = fb_function_find_table(function, FB_BLOCK);
  for (uint32_t i = 0; i < blocks->record_count; i++)
    if (blocks->records[i].counts[0])
      return true;
  return fb_function_invocations(function) > 0;
}

static void add_blocks(order_node *node, const fb_function *function, uint64_t hot_count) {
  const fb_table *blocks = fb_function_find_table(function, FB_BLOCK);
  for (uint32_t i = 0; i < blocks->record_count; i++) {
    const fb_record *block = &blocks->records[i];
    uint64_t work = 0;
    if (__builtin_mul_overflow(block->counts[0], block->size, &work))
      work = UINT64_MAX;
    node->size += block->size;
    node->work = fb_add_counts(node->work, work);
    node->is_hot |= block->counts[0] >= hot_count;
  }
}

static int by_name(const void *name, const void *node) {
  return strcmp(name, ((const order_node *)node)->name);
}

size_t find_node(const order_graph *graph, const char *name) {
  const order_node *node = bsearch(name, graph->nodes, graph->node_count, sizeof *node, by_name);
  return node ? (size_t)(node - graph->nodes) : NO_NODE;
}

static void add_call(order_graph *graph, const char *name, uint64_t count) {
  size_t callee = count ? find_node(graph, name) : NO_NODE;
  if (callee == NO_NODE)
    return;
  if (graph->call_count == graph->call_capacity) {
    graph->call_capacity = 2 * graph->call_capacity + 64;
    graph->calls = checked(reallocarray(graph->calls, graph->call_capacity, sizeof *graph->calls));
  }
  graph->calls[graph->call_count++] = (order_call){callee, count};
}

static void add_targets(order_graph *graph, const fb_record *icall) {
  for (uint32_t i = 0; i < icall->entry_count; i++)
    add_call(graph, icall->entries[i].name, icall->entries[i].count);
}

/* Adds a function's calls in the order of their sites. A call record without a name is an indirect
 * call, and its targets are in the next record of the other table. */
static void add_calls(order_graph *graph, const fb_function *function) {
  const fb_table *calls = fb_function_find_table(function, FB_CALL);
  const fb_table *icalls = fb_function_find_table(function, FB_ICALL);
  uint32_t next_icall = 0;
  for (uint32_t i = 0; i < calls->record_count; i++) {
    const fb_record *call = &calls->records[i];
    if (*call->name)
      add_call(graph, call->name, call->counts[FB_ENTRY]);
    else if (next_icall < icalls->record_count)
      add_targets(graph, &icalls->records[next_icall++]);
  }
  while (next_icall < icalls->record_count)
    add_targets(graph, &icalls->records[next_icall++]);
}

order_graph make_order_graph(const fb_function *const *functions, size_t count,
                             const fb_summary *summary) {
  order_graph graph = {.nodes = allocate(count, sizeof *graph.nodes)};
  uint64_t hot_count = least_hot_count(summary);
  for (size_t i = 0; i < count; i++) {
    if (!has_run(functions[i]))
      continue;
    const char *name = fb_function_identity(functions[i])->name;
    if (!graph.node_count || strcmp(name, graph.nodes[graph.node_count - 1].name) != 0)
      graph.nodes[graph.node_count++].name = name;
    add_blocks(&graph.nodes[graph.node_count - 1], functions[i], hot_count);
  }
  for (size_t i = 0; i < count; i++) {
    size_t caller = find_node(&graph, fb_function_identity(functions[i])->name);
    if (caller == NO_NODE)
      continue;
    order_node *node = &graph.nodes[caller];
    if (!node->call_count)
      node->first_call = graph.call_count;
    add_calls(&graph, functions[i]);
    node->call_count = graph.call_count - node->first_call;
  }
  return graph;
}

void add_first_runs(order_graph *graph, const fb_function *const *functions, size_t count) {
  graph->first_runs = allocate(count, sizeof *graph->first_runs);
  for (size_t i = 0; i < count; i++) {
    size_t node = find_node(graph, fb_function_identity(functions[i])->name);
    if (node == NO_NODE || graph->nodes[node].has_first_run)
      continue;
    graph->nodes[node].has_first_run = true;
    graph->first_runs[graph->first_run_count++] = node;
  }
}

void free_order_graph(order_graph *graph) {
  free(graph->first_runs);
  free(graph->nodes);
  free(graph->calls);
}
