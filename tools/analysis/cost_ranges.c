/* A function is surely on the stack while a function that it dominates runs, so their own costs add
 * up to its least inclusive cost. It can be on the stack only while a function that it reaches
 * runs, so those add up to the most. Uninstrumented code may have made any call that nothing
 * explains. */
#include "analysis/cost_ranges.h"

#include "analysis/dominators.h"
#include "support/dynamic_array.h"
#include "support/memory.h"

#include <limits.h>
#include <stdlib.h>

/* ---- The least ---- */

/* Marks the functions that may have been called from outside the graph. The calls that the graph
 * gives to the unknown target are certain only if they are all that it received. */
static bool *find_entries(const call_graph *graph) {
  bool *is_entry = allocate(graph->node_count, sizeof *is_entry);
  for (size_t i = 0; i < graph->node_count; i++) {
    const graph_node *node = &graph->nodes[i];
    is_entry[i] |= node->outside_calls > 0;
    if (node->function)
      continue;
    uint64_t passed_on = 0;
    for (size_t j = 0; j < node->call_count; j++)
      passed_on += node->calls[j].count;
    for (size_t j = 0; j < node->call_count; j++)
      is_entry[node->calls[j].callee] |= passed_on != node->invocations;
  }
  return is_entry;
}

/* Adds up the tree of dominators from its leaves. */
static void sum_dominated(call_graph *graph, const size_t *dominators) {
  size_t *waiting = allocate(graph->node_count, sizeof *waiting);
  for (size_t i = 0; i < graph->node_count; i++) {
    waiting[i]++;
    if (dominators[i] != SIZE_MAX)
      waiting[dominators[i]]++;
  }
  for (size_t i = 0; i < graph->node_count; i++) {
    graph->nodes[i].range.least += graph->nodes[i].self.instructions;
    for (size_t at = i; --waiting[at] == 0 && dominators[at] != SIZE_MAX; at = dominators[at])
      graph->nodes[dominators[at]].range.least += graph->nodes[at].range.least;
  }
  free(waiting);
}

/* ---- The most ---- */

/* What each cycle reaches is found for one word's worth of cycles at a time, to bound the memory.
 */
enum { WORD_BYTES = sizeof(uint64_t), WORD_BITS = WORD_BYTES * CHAR_BIT };

typedef struct {
  double self;
  double most;
  size_t *callees; /* These are cycles too. */
  size_t callee_count;
  bool leaves_graph;   /* It reaches uninstrumented code. */
  bool is_called_back; /* Uninstrumented code that the program called may have called it. */
  uint64_t reached;
} cycle_reach;

/* Open64's files do not name the callees of direct calls. */
static bool makes_unnamed_calls(const graph_node *node) {
  const fb_table *sites = fb_function_find_table(node->function, FB_CALL);
  double missing = 0;
  for (uint32_t i = 0; i < sites->record_count; i++)
    missing += *sites->records[i].name ? 0 : (double)sites->records[i].counts[FB_ENTRY];
  for (size_t i = 0; i < node->call_count; i++)
    missing -= node->calls[i].is_indirect ? (double)node->calls[i].count : 0;
  return missing > 0;
}

static void add_to_cycle(cycle_reach *all, const size_t *cycles, const graph_node *nodes,
                         size_t index) {
  const graph_node *node = &nodes[index];
  cycle_reach *own = &all[cycles[index]];
  own->self += node->self.instructions;
  own->leaves_graph |= !node->function || makes_unnamed_calls(node);
  own->is_called_back |= unexplained_calls(node) > 0;
  for (size_t i = 0; i < node->call_count; i++) {
    size_t callee = cycles[node->calls[i].callee];
    all[callee].is_called_back |= !node->function;
    if (callee != cycles[index])
      APPENDED(own->callees, own->callee_count) = callee;
  }
}

/* `ran` lists the cycles that ran, callees first. This adds the cost of the word's worth of them
 * that starts at `first` to each cycle that reaches them. */
static void add_reached(cycle_reach *all, const size_t *ran, size_t count, size_t first) {
  /* For each byte of a word, and each of its values, the cost of the cycles whose bits are set. */
  double sums[WORD_BYTES][UCHAR_MAX + 1] = {0};
  for (size_t bit = 0; bit < WORD_BITS && first + bit < count; bit++)
    for (unsigned byte = 0; byte <= UCHAR_MAX; byte++)
      if (byte >> bit % CHAR_BIT & 1)
        sums[bit / CHAR_BIT][byte] += all[ran[first + bit]].self;

  uint64_t by_callbacks = 0;
  for (size_t i = 0; i < count; i++) {
    cycle_reach *own = &all[ran[i]];
    own->reached = i >= first && i - first < WORD_BITS ? UINT64_C(1) << (i - first) : 0;
    for (size_t j = 0; j < own->callee_count; j++) {
      own->reached |= all[own->callees[j]].reached;
      own->leaves_graph |= all[own->callees[j]].leaves_graph;
    }
    by_callbacks |= own->is_called_back ? own->reached : 0;
  }
  for (size_t i = 0; i < count; i++) {
    cycle_reach *own = &all[ran[i]];
    uint64_t reached = own->reached | (own->leaves_graph ? by_callbacks : 0);
    for (size_t byte = 0; reached; byte++, reached >>= CHAR_BIT)
      own->most += sums[byte][reached & UCHAR_MAX];
  }
}

static void sum_reachable(call_graph *graph, const size_t *cycles) {
  cycle_reach *all = allocate(graph->node_count + 1, sizeof *all);
  for (size_t i = 0; i < graph->node_count; i++)
    add_to_cycle(all, cycles, graph->nodes, i);
  size_t *ran = allocate(graph->node_count, sizeof *ran);
  size_t count = 0;
  for (size_t i = 1; i <= graph->node_count; i++)
    if (all[i].self > 0 || all[i].callee_count || all[i].leaves_graph)
      ran[count++] = i;
  for (size_t first = 0; first < count; first += WORD_BITS)
    add_reached(all, ran, count, first);
  for (size_t i = 0; i < graph->node_count; i++)
    graph->nodes[i].range.most = all[cycles[i]].most;
  for (size_t i = 0; i < count; i++)
    free(all[ran[i]].callees);
  free(ran);
  free(all);
}

/* ---- Calls ---- */

/* Returns whether the callee is always on the stack already, so that the call carries no cost. */
static bool is_nested(const size_t *dominators, const size_t *cycles, size_t caller,
                      size_t callee) {
  while (caller != SIZE_MAX && caller != callee && cycles[caller] == cycles[callee])
    caller = dominators[caller];
  return caller == callee;
}

/* A call carries its callee's whole cost if it is the only way in, and otherwise any part of it. */
static void bound_calls(call_graph *graph, const size_t *dominators, const size_t *cycles,
                        const bool *is_entry) {
  size_t *ways_in = allocate(graph->node_count, sizeof *ways_in);
  for (size_t i = 0; i < graph->node_count; i++) {
    for (size_t j = 0; j < graph->nodes[i].call_count; j++) {
      graph_call *call = &graph->nodes[i].calls[j];
      if (is_nested(dominators, cycles, i, call->callee))
        continue;
      ways_in[call->callee]++;
      call->range = graph->nodes[call->callee].range;
    }
  }
  for (size_t i = 0; i < graph->node_count; i++) {
    for (size_t j = 0; j < graph->nodes[i].call_count; j++) {
      graph_call *call = &graph->nodes[i].calls[j];
      if (ways_in[call->callee] > 1 || is_entry[call->callee])
        call->range.least = 0;
    }
  }
  free(ways_in);
}

void find_cost_ranges(call_graph *graph, const size_t *cycles) {
  bool *is_entry = find_entries(graph);
  size_t *dominators = find_dominators(graph, is_entry);
  sum_dominated(graph, dominators);
  sum_reachable(graph, cycles);
  bound_calls(graph, dominators, cycles, is_entry);
  free(dominators);
  free(is_entry);
}
