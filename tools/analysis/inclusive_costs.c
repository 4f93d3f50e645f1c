/* Estimates inclusive costs from counts alone. A function's inclusive cost is all that is spent
 * while it is on the stack, however many times it is there.
 *
 * Like gprof, this assumes that every call of a function costs the same. The stack above an
 * activation is then a random walk, which steps to each caller in proportion to its calls. So a
 * function's inclusive cost is the sum, over all functions, of their own cost times the chance that
 * their walk passes through it.
 *
 * A cycle is a set of functions that all reach each other; most have one member. Cycles are settled
 * callees first, and a walk is needed only within each. A call carries the cost of the callee's
 * outermost activations alone, so the calls into a function add up to its inclusive cost. */
#include "analysis/inclusive_costs.h"

#include "analysis/random_walk.h"
#include "support/dynamic_array.h"
#include "support/memory.h"

#include <math.h>

/* What the search for cycles knows of a function. */
typedef struct {
  size_t visit;  /* From 1, in the order of the search. */
  size_t lowest; /* The earliest visit that can be reached from here. */
  size_t next_call;
  size_t parent;
  size_t cycle;  /* From 1. It is 0 until the cycle is complete. */
  size_t member; /* Its index within the cycle. */

  double calls;                 /* From everywhere, itself included. */
  graph_cost per_entering_call; /* The cost of a call from outside its cycle. */
} mark;

typedef struct {
  graph_node *nodes;
  mark *marks;
  size_t *stack;
  size_t depth;
  size_t visits;
  size_t cycles;
} search;

/* A function of the cycle that is being settled. */
typedef struct {
  graph_cost base;          /* Its own cost, and that of its calls that leave the cycle. */
  graph_call **inner_calls; /* The calls of it from within the cycle; one for each of its steps. */
  size_t inner_call_count;
} member;

typedef struct {
  const size_t *nodes;
  member *members;
  walk_node *walk;
  size_t count;
} cycle;

static graph_cost scaled(graph_cost cost, double factor) {
  return (graph_cost){cost.instructions * factor, cost.executions * factor};
}

static void add_cost(graph_cost *sum, graph_cost cost) {
  sum->instructions += cost.instructions;
  sum->executions += cost.executions;
}

/* ---- Settling a cycle ---- */

/* Prices the member's calls that leave the cycle, and adds the others to the walk. */
static void add_member(const search *state, cycle *group, size_t index) {
  graph_node *node = &state->nodes[group->nodes[index]];
  const mark *own = &state->marks[group->nodes[index]];
  graph_cost base = node->self;
  group->walk[index].stop_weight += own->calls;
  for (size_t i = 0; i < node->call_count; i++) {
    graph_call *call = &node->calls[i];
    const mark *callee = &state->marks[call->callee];
    double count = (double)call->count;
    if (callee->cycle != own->cycle) {
      call->inclusive = scaled(callee->per_entering_call, count);
      add_cost(&base, call->inclusive);
      continue;
    }
    walk_node *from = &group->walk[callee->member];
    member *called = &group->members[callee->member];
    APPENDED(from->steps, from->step_count) = (walk_step){index, count};
    APPENDED(called->inner_calls, called->inner_call_count) = call;
    from->stop_weight -= count;
  }
  group->members[index].base = base;
}

/* Counts that are estimates, or that were read while the program ran, may show no way into a cycle.
 * The first member to be found then gets one. */
static void ensure_entry(cycle *group) {
  bool has_entry = false;
  for (size_t i = 0; i < group->count; i++) {
    group->walk[i].stop_weight = fmax(group->walk[i].stop_weight, 0);
    has_entry |= group->walk[i].stop_weight > 0;
  }
  if (!has_entry)
    group->walk[0].stop_weight = 1;
}

/* In what follows, `chances` says for each member how likely it is that the one being settled is on
 * the stack while it runs. */

/* A call starts an outermost activation unless the callee is on the stack already. */
static double outermost_calls_by(walk_step caller, const double *chances) {
  return caller.weight * fmax(1 - chances[caller.to], 0);
}

static double outermost_calls(const walk_node *callers, const double *chances) {
  double count = callers->stop_weight;
  for (size_t i = 0; i < callers->step_count; i++)
    count += outermost_calls_by(callers->steps[i], chances);
  return count;
}

static void settle_member(search *state, const cycle *group, size_t index, const double *chances) {
  graph_node *node = &state->nodes[group->nodes[index]];
  for (size_t i = 0; i < group->count; i++) {
    add_cost(&node->inclusive, scaled(group->members[i].base, chances[i]));
    if (chances[i] > 1 - 1e-12)
      node->least_instructions += group->members[i].base.instructions;
  }

  const walk_node *callers = &group->walk[index];
  double outermost = outermost_calls(callers, chances);
  graph_cost per_call = scaled(node->inclusive, outermost > 0 ? 1 / outermost : 0);
  for (size_t i = 0; i < callers->step_count; i++)
    group->members[index].inner_calls[i]->inclusive =
        scaled(per_call, outermost_calls_by(callers->steps[i], chances));
  state->marks[group->nodes[index]].per_entering_call = per_call;
  node->outside_inclusive = scaled(per_call, (double)node->outside_calls);
}

static void settle_members(search *state, const cycle *group) {
  solved_walk *walk = solve_walk(group->walk, group->count);
  double *chances = allocate(group->count, sizeof *chances);
  for (size_t i = 0; i < group->count; i++) {
    chances_of_reaching(walk, i, chances);
    settle_member(state, group, i, chances);
  }
  free(chances);
  free_solved_walk(walk);
}

static void settle_cycle(search *state, const size_t *nodes, size_t count) {
  cycle group = {.nodes = nodes,
                 .members = allocate(count, sizeof(member)),
                 .walk = allocate(count, sizeof(walk_node)),
                 .count = count};
  for (size_t i = 0; i < count; i++)
    state->marks[nodes[i]].member = i;
  for (size_t i = 0; i < count; i++)
    add_member(state, &group, i);
  ensure_entry(&group);
  settle_members(state, &group);
  for (size_t i = 0; i < count; i++) {
    free((void *)group.members[i].inner_calls);
    free(group.walk[i].steps);
  }
  free(group.walk);
  free(group.members);
}

/* ---- Finding the cycles ---- */

static void enter(search *state, size_t node, size_t parent) {
  mark *own = &state->marks[node];
  own->visit = own->lowest = ++state->visits;
  own->parent = parent;
  state->stack[state->depth++] = node;
}

static void close_cycle(search *state, size_t head) {
  size_t end = state->depth;
  state->cycles++;
  do
    state->marks[state->stack[--state->depth]].cycle = state->cycles;
  while (state->stack[state->depth] != head);
  settle_cycle(state, state->stack + state->depth, end - state->depth);
}

/* Tarjan's algorithm, without recursion, since a chain of calls can be of any length. */
static void search_from(search *state, size_t root) {
  enter(state, root, SIZE_MAX);
  for (size_t at = root; at != SIZE_MAX;) {
    mark *own = &state->marks[at];
    if (own->next_call == state->nodes[at].call_count) {
      if (own->lowest == own->visit)
        close_cycle(state, at);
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

void estimate_inclusive_costs(call_graph *graph) {
  search state = {.nodes = graph->nodes,
                  .marks = allocate(graph->node_count, sizeof(mark)),
                  .stack = allocate(graph->node_count, sizeof(size_t))};
  for (size_t i = 0; i < graph->node_count; i++) {
    const graph_node *node = &graph->nodes[i];
    state.marks[i].calls += (double)node->outside_calls;
    for (size_t j = 0; j < node->call_count; j++)
      state.marks[node->calls[j].callee].calls += (double)node->calls[j].count;
  }
  for (size_t i = 0; i < graph->node_count; i++)
    if (!state.marks[i].visit)
      search_from(&state, i);
  free(state.marks);
  free(state.stack);
}
