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
 * outermost activations alone, so the calls into a function add up to its inclusive cost.
 *
 * Equal costs are far from true for a dispatcher (see dispatcher.h): nearly all of its calls are
 * callbacks, so the walk would circle for ever and visit everything. Its long activations therefore
 * get a node of their own, at which the walk ends. Counts cannot tell which of the ways into the
 * cycle led to those, so their cost goes only to the functions that dominate the dispatcher. */
#include "analysis/inclusive_costs.h"

#include "analysis/cost_ranges.h"
#include "analysis/dispatcher.h"
#include "analysis/dominators.h"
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
  graph_cost inherited;         /* From the long activations of dispatchers that it dominates. */
  graph_cost through_dominator; /* See credit_dominator(). */
} mark;

typedef struct {
  graph_node *nodes;
  mark *marks;
  size_t *dominators;
  size_t *stack;
  size_t depth;
  size_t visits;
  size_t cycles;
} search;

/* A call from one member of a cycle to another. */
typedef struct {
  graph_call *call;
  size_t caller;
  double short_share; /* It is 1 unless the caller is the dispatcher. */
} inner_call;

/* A function of the cycle that is being settled. */
typedef struct {
  graph_cost base; /* Its own cost, and that of its calls that leave the cycle. */
  inner_call *inner_calls;
  size_t inner_call_count;
  bool dominates_dispatcher;
} member;

/* `members` and `walk` have one more entry, at index `count`, for the dispatcher's long
 * activations. The dispatcher's own entry stands for its short ones. */
typedef struct {
  const size_t *nodes;
  member *members;
  walk_node *walk;
  size_t count;
  size_t dispatcher; /* A member, or SIZE_MAX. */
} cycle;

static graph_cost scaled(graph_cost cost, double factor) {
  return (graph_cost){cost.instructions * factor, cost.executions * factor};
}

static void add_cost(graph_cost *sum, graph_cost cost) {
  sum->instructions += cost.instructions;
  sum->executions += cost.executions;
}

/* ---- Settling a cycle ---- */

static void add_base(cycle *group, size_t index, graph_cost cost, double short_share) {
  add_cost(&group->members[index].base, scaled(cost, short_share));
  add_cost(&group->members[group->count].base, scaled(cost, 1 - short_share));
}

static void add_own_cost(cycle *group, size_t index, const graph_node *node) {
  if (index != group->dispatcher) {
    add_base(group, index, node->self, 1);
    return;
  }
  for (size_t i = 0; i < node->lines.count; i++) {
    uint64_t executions = node->lines.lines[i].executions;
    graph_cost cost = {(double)node->lines.lines[i].instructions, (double)executions};
    add_base(group, index, cost, short_share(node, executions));
  }
}

/* Prices the member's calls that leave the cycle, and adds the others to the walk. */
static void add_member(const search *state, cycle *group, size_t index) {
  graph_node *node = &state->nodes[group->nodes[index]];
  const mark *own = &state->marks[group->nodes[index]];
  add_own_cost(group, index, node);
  add_base(group, index, own->inherited, 1);
  group->walk[index].stop_weight += own->calls;
  for (size_t i = 0; i < node->call_count; i++) {
    graph_call *call = &node->calls[i];
    const mark *callee = &state->marks[call->callee];
    double count = (double)call->count;
    double share = index == group->dispatcher ? short_share(node, call->count) : 1;
    if (callee->cycle != own->cycle) {
      call->inclusive = scaled(callee->per_entering_call, count);
      add_base(group, index, call->inclusive, share);
      continue;
    }
    walk_node *from = &group->walk[callee->member];
    member *called = &group->members[callee->member];
    APPENDED(from->steps, from->step_count) = (walk_step){index, count * share};
    if (share < 1)
      APPENDED(from->steps, from->step_count) = (walk_step){group->count, count * (1 - share)};
    APPENDED(called->inner_calls, called->inner_call_count) = (inner_call){call, index, share};
    from->stop_weight -= count;
  }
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
static double outermost_calls_by(const cycle *group, inner_call inner, const double *chances) {
  double nested =
      inner.short_share * chances[inner.caller] + (1 - inner.short_share) * chances[group->count];
  return (double)inner.call->count * fmax(1 - nested, 0);
}

static void settle_member(search *state, const cycle *group, size_t index, const double *chances) {
  graph_node *node = &state->nodes[group->nodes[index]];
  for (size_t i = 0; i <= group->count; i++)
    add_cost(&node->inclusive, scaled(group->members[i].base, chances[i]));

  const member *own = &group->members[index];
  double outermost = group->walk[index].stop_weight;
  for (size_t i = 0; i < own->inner_call_count; i++)
    outermost += outermost_calls_by(group, own->inner_calls[i], chances);
  graph_cost per_call = scaled(node->inclusive, outermost > 0 ? 1 / outermost : 0);
  for (size_t i = 0; i < own->inner_call_count; i++)
    own->inner_calls[i].call->inclusive =
        scaled(per_call, outermost_calls_by(group, own->inner_calls[i], chances));
  state->marks[group->nodes[index]].per_entering_call = per_call;
  node->outside_inclusive = scaled(per_call, (double)node->outside_calls);
}

/* A member that dominates the dispatcher is also above each walk that misses the member but ends in
 * a long activation. That cost is kept apart, because it must not be shared among all its callers.
 */
static void credit_dominator(search *state, const cycle *group, size_t index, const double *chances,
                             const double *ends_long) {
  graph_cost extra = {0};
  for (size_t i = 0; i <= group->count; i++) {
    double missed = ends_long[i] - chances[i] * ends_long[index];
    add_cost(&extra, scaled(group->members[i].base, fmax(missed, 0)));
  }
  graph_node *node = &state->nodes[group->nodes[index]];
  add_cost(&node->inclusive, extra);
  state->marks[group->nodes[index]].through_dominator = extra;
}

static void settle_members(search *state, const cycle *group) {
  solved_walk *walk = solve_walk(group->walk, group->count + 1);
  double *chances = allocate(group->count + 1, sizeof *chances);
  double *ends_long = allocate(group->count + 1, sizeof *ends_long);
  chances_of_reaching(walk, group->count, ends_long);
  for (size_t i = 0; i < group->count; i++) {
    chances_of_reaching(walk, i, chances);
    /* The dispatcher is on the stack during its long activations as well as its short ones. */
    for (size_t j = 0; i == group->dispatcher && j <= group->count; j++)
      chances[j] += ends_long[j] - chances[j] * ends_long[i];
    settle_member(state, group, i, chances);
    if (group->members[i].dominates_dispatcher && i != group->dispatcher)
      credit_dominator(state, group, i, chances, ends_long);
  }
  free(ends_long);
  free(chances);
  free_solved_walk(walk);
}

/* Picks the cycle's dispatcher, and marks the members that dominate it. Returns its nearest
 * dominator outside the cycle, which is called its heir. Without an heir, the cost of long
 * activations would reach no caller, so the result is then SIZE_MAX and the cycle is left without a
 * dispatcher. */
static size_t choose_dispatcher(const search *state, cycle *group) {
  size_t found = find_dispatcher(state->nodes, group->nodes, group->count);
  size_t heir = found == SIZE_MAX ? SIZE_MAX : group->nodes[found];
  for (; heir != SIZE_MAX && state->marks[heir].cycle == state->cycles;
       heir = state->dominators[heir])
    group->members[state->marks[heir].member].dominates_dispatcher = true;
  group->dispatcher = heir == SIZE_MAX ? SIZE_MAX : found;
  return heir;
}

/* Returns the part of the cycle's cost that the calls into it do not carry. */
static graph_cost unplaced_cost(const search *state, const cycle *group) {
  graph_cost rest = group->members[group->count].base;
  for (size_t i = 0; i < group->count; i++) {
    add_cost(&rest, group->members[i].base);
    add_cost(&rest,
             scaled(state->marks[group->nodes[i]].per_entering_call, -group->walk[i].stop_weight));
  }
  return rest;
}

static void settle_cycle(search *state, const size_t *nodes, size_t count) {
  cycle group = {.nodes = nodes,
                 .members = allocate(count + 1, sizeof(member)),
                 .walk = allocate(count + 1, sizeof(walk_node)),
                 .count = count};
  group.walk[count].stop_weight = 1;
  for (size_t i = 0; i < count; i++)
    state->marks[nodes[i]].member = i;
  size_t heir = choose_dispatcher(state, &group);
  for (size_t i = 0; i < count; i++)
    add_member(state, &group, i);
  ensure_entry(&group);
  settle_members(state, &group);
  if (heir != SIZE_MAX)
    add_cost(&state->marks[heir].inherited, unplaced_cost(state, &group));
  for (size_t i = 0; i < count; i++) {
    free(group.members[i].inner_calls);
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

/* ---- The calls that lead to a dispatcher ---- */

/* A walk that ends in a long activation can make a call look outermost that never is. Such a call
 * gives its cost back, for the callee's other calls to share. */
static void refund_nested_calls(const search *state, size_t node_count) {
  for (size_t i = 0; i < node_count; i++) {
    for (size_t j = 0; j < state->nodes[i].call_count; j++) {
      graph_call *call = &state->nodes[i].calls[j];
      if (call->range.most > 0)
        continue;
      add_cost(&state->marks[call->callee].through_dominator, call->inclusive);
      call->inclusive = (graph_cost){0};
    }
  }
}

/* Adds each function's `through_dominator` to the calls of it, so that they add up to its inclusive
 * cost. Its immediate dominator's calls take it all if there are any, as those come nearest to
 * being sure to lead to the long activations. Otherwise all calls that can be outermost share it by
 * their counts. */
static void charge_calls_of_dominators(const search *state, size_t node_count) {
  double *by_dominator = allocate(node_count, sizeof *by_dominator);
  double *by_any = allocate(node_count, sizeof *by_any);
  for (size_t i = 0; i < node_count; i++) {
    for (size_t j = 0; j < state->nodes[i].call_count; j++) {
      const graph_call *call = &state->nodes[i].calls[j];
      if (state->dominators[call->callee] == i)
        by_dominator[call->callee] += (double)call->count;
      if (call->range.most > 0)
        by_any[call->callee] += (double)call->count;
    }
  }
  for (size_t i = 0; i < node_count; i++) {
    for (size_t j = 0; j < state->nodes[i].call_count; j++) {
      graph_call *call = &state->nodes[i].calls[j];
      const mark *callee = &state->marks[call->callee];
      double sharers = by_dominator[call->callee];
      if (sharers == 0 && call->range.most > 0)
        sharers = by_any[call->callee];
      else if (state->dominators[call->callee] != i)
        continue;
      add_cost(&call->inclusive,
               scaled(callee->through_dominator, (double)call->count / fmax(sharers, 1)));
    }
  }
  free(by_any);
  free(by_dominator);
}

void estimate_inclusive_costs(call_graph *graph) {
  search state = {.nodes = graph->nodes,
                  .marks = allocate(graph->node_count, sizeof(mark)),
                  .dominators = find_dominators(graph, NULL),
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
  size_t *cycles = allocate(graph->node_count, sizeof *cycles);
  for (size_t i = 0; i < graph->node_count; i++)
    cycles[i] = state.marks[i].cycle;
  find_cost_ranges(graph, cycles);
  free(cycles);
  refund_nested_calls(&state, graph->node_count);
  charge_calls_of_dominators(&state, graph->node_count);
  free(state.marks);
  free(state.dominators);
  free(state.stack);
}
