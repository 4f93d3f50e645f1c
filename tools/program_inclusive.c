/* Estimates inclusive costs from counts alone, by gprof's assumption that every call of a function
 * costs the same.
 *
 * A cycle is a set of functions that all reach each other; most have one member. Cycles are settled
 * callees first. The calls that enter a cycle share exactly its whole cost, so nothing is counted
 * twice, and no member costs more than its cycle. A function's call to itself costs nothing, since
 * the outer call has paid for it. */
#include "program.h"

#include "command.h"

#include <math.h>
#include <stdlib.h>

/* Deep recursion converges slowly, but what is missing is made up when the costs are scaled. */
enum { SWEEPS = 100 };

typedef struct {
  size_t visit; /* From 1, in the order of the search. */
  size_t lowest;
  size_t next_call;
  size_t parent;
  size_t cycle; /* From 1. It is 0 until the cycle is complete. */

  double calls;       /* All but those from itself. */
  double inner_calls; /* Those from other members of its cycle. */
  double base;        /* Its own cost, and that of its calls that leave the cycle. */
  double nested;      /* The sum of all its activations' costs, where nested ones count again. */
  double per_entering_call;
  double per_inner_call;
} mark;

typedef struct {
  graph_node *nodes;
  mark *marks;
  size_t *stack;
  size_t depth;
  size_t visits;
  size_t cycles;
} search;

typedef double *event(graph_cost *cost);

static double *instructions(graph_cost *cost) {
  return &cost->instructions;
}

static double *executions(graph_cost *cost) {
  return &cost->executions;
}

static double ratio(double part, double whole) {
  return whole > 0 ? part / whole : 0;
}

static bool is_inner(const search *state, size_t caller, const graph_call *call) {
  return state->marks[caller].cycle == state->marks[call->callee].cycle;
}

static void count_inner_calls(search *state, size_t caller) {
  for (size_t i = 0; i < state->nodes[caller].call_count; i++) {
    const graph_call *call = &state->nodes[caller].calls[i];
    if (call->callee != caller && is_inner(state, caller, call))
      state->marks[call->callee].inner_calls += (double)call->count;
  }
}

static double find_base(search *state, size_t caller, event *of) {
  graph_node *node = &state->nodes[caller];
  double base = *of(&node->self);
  for (size_t i = 0; i < node->call_count; i++)
    if (!is_inner(state, caller, &node->calls[i]))
      base += *of(&node->calls[i].inclusive) =
          state->marks[node->calls[i].callee].per_entering_call * (double)node->calls[i].count;
  return state->marks[caller].nested = state->marks[caller].base = base;
}

static void sweep(search *state, size_t caller) {
  double nested = state->marks[caller].base;
  for (size_t i = 0; i < state->nodes[caller].call_count; i++) {
    const graph_call *call = &state->nodes[caller].calls[i];
    const mark *callee = &state->marks[call->callee];
    if (call->callee != caller && is_inner(state, caller, call))
      nested += callee->nested * ratio((double)call->count, callee->calls);
  }
  state->marks[caller].nested = nested;
}

static void price_calls_into(search *state, size_t callee, double scale, double total, event *of) {
  graph_node *node = &state->nodes[callee];
  mark *own = &state->marks[callee];
  own->per_entering_call = ratio(own->nested * scale, own->calls);
  double entering = own->per_entering_call * (own->calls - own->inner_calls);
  double inclusive = fmin(fmax(own->nested * scale, own->base), total);
  own->per_inner_call = ratio(fmax(inclusive - entering, 0), own->inner_calls);
  *of(&node->inclusive) = inclusive;
  *of(&node->outside_inclusive) = own->per_entering_call * (double)node->outside_calls;
}

static void price_inner_calls(search *state, size_t caller, event *of) {
  for (size_t i = 0; i < state->nodes[caller].call_count; i++) {
    graph_call *call = &state->nodes[caller].calls[i];
    if (call->callee != caller && is_inner(state, caller, call))
      *of(&call->inclusive) = state->marks[call->callee].per_inner_call * (double)call->count;
  }
}

static void settle_cycle(search *state, const size_t *members, size_t count, event *of) {
  double total = 0;
  for (size_t i = 0; i < count; i++) {
    count_inner_calls(state, members[i]);
    total += find_base(state, members[i], of);
  }
  for (int round = 0; count > 1 && round < SWEEPS; round++)
    for (size_t i = count; i-- > 0;)
      sweep(state, members[i]);
  double entering = 0;
  for (size_t i = 0; i < count; i++) {
    const mark *own = &state->marks[members[i]];
    entering += own->nested * ratio(own->calls - own->inner_calls, own->calls);
  }
  for (size_t i = 0; i < count; i++)
    price_calls_into(state, members[i], entering > 0 ? total / entering : 1, total, of);
  for (size_t i = 0; i < count; i++)
    price_inner_calls(state, members[i], of);
}

static void enter(search *state, size_t node, size_t parent) {
  mark *own = &state->marks[node];
  own->visit = own->lowest = ++state->visits;
  own->parent = parent;
  state->stack[state->depth++] = node;
}

static void close_cycle(search *state, size_t head, event *of) {
  size_t end = state->depth;
  state->cycles++;
  do
    state->marks[state->stack[--state->depth]].cycle = state->cycles;
  while (state->stack[state->depth] != head);
  settle_cycle(state, state->stack + state->depth, end - state->depth, of);
}

/* Tarjan's algorithm, without recursion, since a chain of calls can be of any length. */
static void search_from(search *state, size_t root, event *of) {
  enter(state, root, SIZE_MAX);
  for (size_t at = root; at != SIZE_MAX;) {
    mark *own = &state->marks[at];
    if (own->next_call == state->nodes[at].call_count) {
      if (own->lowest == own->visit)
        close_cycle(state, at, of);
      at = own->parent;
      continue;
    }
    size_t callee = state->nodes[at].calls[own->next_call].callee;
    const mark *other = &state->marks[callee];
    if (!other->visit) {
      enter(state, callee, at);
      at = callee;
      continue;
    }
    if (!other->cycle && other->lowest < own->lowest)
      own->lowest = other->lowest;
    own->next_call++;
  }
}

static void estimate(program_graph *graph, event *of) {
  search state = {.nodes = graph->nodes,
                  .marks = allocate(graph->node_count, sizeof(mark)),
                  .stack = allocate(graph->node_count, sizeof(size_t))};
  for (size_t i = 0; i < graph->node_count; i++) {
    const graph_node *node = &graph->nodes[i];
    state.marks[i].calls += (double)node->outside_calls;
    for (size_t j = 0; j < node->call_count; j++)
      if (node->calls[j].callee != i)
        state.marks[node->calls[j].callee].calls += (double)node->calls[j].count;
  }
  for (size_t i = 0; i < graph->node_count; i++)
    if (!state.marks[i].visit)
      search_from(&state, i, of);
  free(state.marks);
  free(state.stack);
}

void estimate_inclusive_costs(program_graph *graph) {
  estimate(graph, instructions);
  estimate(graph, executions);
}
