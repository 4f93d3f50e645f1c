/* Training records the order in which some of the functions first ran. The others are fitted in by
 * a depth-first walk of the call graph. The walk enters a recorded function only when it is the
 * next in the recorded order. */
#include "driver/order_walk.h"

#include "support/memory.h"

#include <stdlib.h>

typedef struct {
  bool is_reached;
  bool is_called;
  size_t parent;
  size_t calls_done;
} visit;

typedef struct {
  const order_graph *graph;
  visit *visits;
  size_t *order;
  size_t count;
  size_t first_runs_done;
} walk;

static bool reach(walk *state, size_t node, size_t parent) {
  if (state->visits[node].is_reached)
    return false;
  if (state->graph->nodes[node].has_first_run) {
    if (node != state->graph->first_runs[state->first_runs_done])
      return false;
    state->first_runs_done++;
  }
  state->visits[node].is_reached = true;
  state->visits[node].parent = parent;
  state->order[state->count++] = node;
  return true;
}

/* Not recursive, since a chain of calls may be as long as the program. */
static void walk_from(walk *state, size_t root) {
  if (root == NO_NODE || !reach(state, root, NO_NODE))
    return;
  for (size_t at = root; at != NO_NODE;) {
    const order_node *node = &state->graph->nodes[at];
    visit *current = &state->visits[at];
    if (current->calls_done == node->call_count) {
      at = current->parent;
      continue;
    }
    size_t callee = state->graph->calls[node->first_call + current->calls_done++].callee;
    if (reach(state, callee, at))
      at = callee;
  }
}

size_t order_by_first_run(const order_graph *graph, size_t *order) {
  walk state = {graph, allocate(graph->node_count, sizeof(visit)), order, 0, 0};
  for (size_t i = 0; i < graph->call_count; i++)
    state.visits[graph->calls[i].callee].is_called = true;
  for (size_t i = 0; i < graph->first_run_count; i++)
    walk_from(&state, graph->first_runs[i]);
  walk_from(&state, find_node(graph, "main"));
  /* What is left are constructors, threads and callbacks, and then any cycles that those do not
   * reach. */
  for (size_t i = 0; i < graph->node_count; i++)
    if (!state.visits[i].is_called)
      walk_from(&state, i);
  for (size_t i = 0; i < graph->node_count; i++)
    walk_from(&state, i);
  free(state.visits);
  return state.count;
}
