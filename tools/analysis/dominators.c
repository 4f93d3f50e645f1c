/* This is the iterative algorithm of Cooper, Harvey and Kennedy ("A Simple, Fast Dominance
 * Algorithm", 2001). An imaginary top node, which follows the real ones, calls each root. */
#include "analysis/dominators.h"

#include "support/memory.h"

#include <stdlib.h>

typedef struct {
  const call_graph *graph;
  size_t *dominators; /* These are SIZE_MAX until a caller is found. */
  size_t *postorder;  /* The nodes that a root can reach, callees first. */
  size_t *ranks;      /* Each node's index in `postorder`. */
  size_t reached;
} tree;

static void find_roots(tree *state, const bool *more_roots) {
  const call_graph *graph = state->graph;
  size_t top = graph->node_count;
  for (size_t i = 0; i <= top; i++)
    state->dominators[i] = top;
  for (size_t i = 0; i < top; i++)
    for (size_t j = 0; j < graph->nodes[i].call_count; j++)
      if (graph->nodes[i].calls[j].callee != i)
        state->dominators[graph->nodes[i].calls[j].callee] = SIZE_MAX;
  for (size_t i = 0; more_roots && i < top; i++)
    if (more_roots[i])
      state->dominators[i] = top;
}

/* A depth-first search. It has its own stack, since a chain of calls can be of any length. */
static void order_nodes(tree *state) {
  size_t top = state->graph->node_count;
  size_t *stack = allocate(top + 1, sizeof *stack);
  size_t *next_call = allocate(top + 1, sizeof *next_call);
  bool *is_seen = allocate(top + 1, sizeof *is_seen);
  for (size_t root = 0; root < top; root++) {
    stack[0] = root;
    for (size_t depth = state->dominators[root] == top && !is_seen[root]; depth;) {
      size_t at = stack[depth - 1];
      const graph_node *node = &state->graph->nodes[at];
      is_seen[at] = true;
      if (next_call[at] < node->call_count) {
        size_t callee = node->calls[next_call[at]++].callee;
        if (!is_seen[callee])
          stack[depth++] = callee;
      } else {
        state->ranks[at] = state->reached;
        state->postorder[state->reached++] = at;
        depth--;
      }
    }
  }
  state->ranks[top] = state->reached;
  free(is_seen);
  free(next_call);
  free(stack);
}

static size_t common_dominator(const tree *state, size_t left, size_t right) {
  while (left != right) {
    if (state->ranks[left] < state->ranks[right])
      left = state->dominators[left];
    else
      right = state->dominators[right];
  }
  return left;
}

/* Makes one pass over all calls, callers first. Returns whether any dominator changed. */
static bool refine(tree *state) {
  bool has_changed = false;
  for (size_t i = state->reached; i-- > 0;) {
    size_t caller = state->postorder[i];
    const graph_node *node = &state->graph->nodes[caller];
    for (size_t j = 0; j < node->call_count; j++) {
      size_t *known = &state->dominators[node->calls[j].callee];
      size_t found = *known == SIZE_MAX ? caller : common_dominator(state, *known, caller);
      has_changed |= found != *known;
      *known = found;
    }
  }
  return has_changed;
}

size_t *find_dominators(const call_graph *graph, const bool *more_roots) {
  size_t top = graph->node_count;
  tree state = {.graph = graph,
                .dominators = allocate(top + 1, sizeof(size_t)),
                .postorder = allocate(top + 1, sizeof(size_t)),
                .ranks = allocate(top + 1, sizeof(size_t))};
  find_roots(&state, more_roots);
  order_nodes(&state);
  while (refine(&state))
    continue;
  for (size_t i = 0; i < top; i++)
    if (state.dominators[i] == top)
      state.dominators[i] = SIZE_MAX;
  free(state.ranks);
  free(state.postorder);
  return state.dominators;
}
