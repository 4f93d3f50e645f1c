/* In n calls of a function, a line outside its loops runs at most n times, and no line runs more
 * often than it was counted. That limits the function's own cost and the calls that it makes, which
 * limit its callees in turn. */
#include "analysis/cost_limit.h"

#include "support/dynamic_array.h"
#include "support/memory.h"

#include <string.h>

/* Each pass gives a valid limit. Later ones tighten it along recursive calls. */
enum { PASSES = 2 };

/* A limit takes time in proportion to the graph. So that a huge program's report ends, limits that
 * reach many functions are given up after about a second's worth of steps in all. */
enum { ALL_STEPS = 100000000, STEPS_OF_SMALL_LIMIT = 500 };

typedef struct {
  size_t callee;
  double count;
  bool repeats; /* One call of the caller may make several of these. */
} arc;

typedef struct {
  arc *arcs; /* These start with the node's calls, in their order. */
  size_t arc_count;
  double invocations;

  size_t search; /* The last one that reached it. The fields below belong to that search. */
  size_t next_arc;
  double arriving; /* The most calls that its callers can have made. */
  double runs;     /* The limit on its calls from which its callees' `arriving` was worked out. */
} vertex;

struct cost_limiter {
  const call_graph *graph;
  graph_cost total;
  vertex *vertices; /* The graph's nodes, and then the next two. */
  size_t library;   /* Uninstrumented code, which may have made any call that nothing explains. */
  size_t start;     /* Calls `library`, and whatever else runs without a caller. */

  size_t search;
  size_t steps;
  bool has_given_up;
  size_t *stack;
  size_t *reached; /* Callees first, where recursion allows. */
  size_t reached_count;
};

/* ---- Building the arcs ---- */

static void add_arc(cost_limiter *state, size_t caller, size_t callee, uint64_t count,
                    bool repeats) {
  vertex *from = &state->vertices[caller];
  APPENDED(from->arcs, from->arc_count) = (arc){callee, (double)count, repeats};
}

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

/* Returns whether the node is, or may call, uninstrumented code that could call the program back.
 */
static bool may_call_back(const graph_node *node) {
  static const char *const harmless[] = {
      "bcmp",    "calloc", "free",   "malloc", "memchr", "memcmp",  "memcpy",  "memmove", "memset",
      "realloc", "strchr", "strcmp", "strcpy", "strlen", "strncmp", "strncpy", "strrchr", "strstr"};
  if (node->function)
    return makes_unnamed_calls(node);
  for (size_t i = 0; i < sizeof harmless / sizeof *harmless; i++)
    if (strcmp(node->linkage_name, harmless[i]) == 0)
      return false;
  return true;
}

static void add_arcs_of(cost_limiter *state, size_t index) {
  const graph_node *node = &state->graph->nodes[index];
  state->vertices[index].invocations = (double)node->invocations;
  for (size_t i = 0; i < node->call_count; i++) {
    const graph_call *call = &node->calls[i];
    const line_cost *line = find_line(&node->lines, call->position);
    add_arc(state, index, call->callee, call->count,
            !line || line->repeats || call->count > node->invocations);
  }
  if (may_call_back(node))
    add_arc(state, index, state->library, 1, true);
  if (unexplained_calls(node))
    add_arc(state, state->library, index, node->outside_calls, true);
  /* A function has a cost but no calls if counting began while it was running. */
  else if (node->outside_calls || (!node->invocations && node->self.instructions > 0))
    add_arc(state, state->start, index, node->outside_calls, true);
}

/* The calls that the graph gives to the unknown target are certain only if they are all that it
 * received and no others are left unexplained. Otherwise a library may have made them. */
static void doubt_unknown_target(cost_limiter *state, const graph_node *unknown) {
  uint64_t passed_on = 0;
  for (size_t i = 0; i < unknown->call_count; i++)
    passed_on += unknown->calls[i].count;
  if (passed_on == unknown->invocations && !state->vertices[state->library].arc_count)
    return;
  for (size_t i = 0; i < unknown->call_count; i++)
    add_arc(state, state->library, unknown->calls[i].callee, unknown->calls[i].count, true);
}

cost_limiter *make_cost_limiter(const call_graph *graph) {
  size_t count = graph->node_count + 2;
  cost_limiter *state = allocate(1, sizeof *state);
  *state = (cost_limiter){.graph = graph,
                          .vertices = allocate(count, sizeof(vertex)),
                          .library = count - 2,
                          .start = count - 1,
                          .stack = allocate(count, sizeof(size_t)),
                          .reached = allocate(count, sizeof(size_t))};
  for (size_t i = 0; i < graph->node_count; i++) {
    add_arcs_of(state, i);
    state->total = cost_sum(state->total, graph->nodes[i].self);
  }
  for (size_t i = graph->function_count; i < graph->node_count; i++)
    doubt_unknown_target(state, &graph->nodes[i]);
  add_arc(state, state->start, state->library, 1, true);
  return state;
}

void free_cost_limiter(cost_limiter *limiter) {
  for (size_t i = 0; i <= limiter->start; i++)
    free(limiter->vertices[i].arcs);
  free(limiter->vertices);
  free(limiter->stack);
  free(limiter->reached);
  free(limiter);
}

/* ---- Finding a limit ---- */

static void enter(cost_limiter *state, size_t index, size_t *depth) {
  vertex *own = &state->vertices[index];
  own->search = state->search;
  own->next_arc = 0;
  own->arriving = 0;
  own->runs = own->invocations;
  state->stack[(*depth)++] = index;
}

/* Lists what `source` reaches without calling `avoided`, and takes all their calls to be made. The
 * search has its own stack, since a chain of calls can be of any length. */
static void search_from(cost_limiter *state, size_t source, size_t avoided) {
  size_t last_step = state->steps < ALL_STEPS ? SIZE_MAX : state->steps + STEPS_OF_SMALL_LIMIT;
  size_t depth = 0;
  state->search++;
  state->reached_count = 0;
  for (enter(state, source, &depth); depth && state->steps < last_step; state->steps++) {
    vertex *caller = &state->vertices[state->stack[depth - 1]];
    if (caller->next_arc == caller->arc_count) {
      state->reached[state->reached_count++] = state->stack[--depth];
      continue;
    }
    const arc *call = &caller->arcs[caller->next_arc++];
    if (call->callee != avoided && state->vertices[call->callee].search != state->search)
      enter(state, call->callee, &depth);
    state->vertices[call->callee].arriving += call->count;
  }
  state->has_given_up = depth > 0;
}

static void take_back_excess_calls(cost_limiter *state, vertex *caller) {
  if (caller->arriving >= caller->runs)
    return;
  for (size_t i = 0; i < caller->arc_count; i++) {
    const arc *call = &caller->arcs[i];
    if (!call->repeats)
      state->vertices[call->callee].arriving -=
          lesser(call->count, caller->runs) - lesser(call->count, caller->arriving);
  }
  caller->runs = caller->arriving;
}

static graph_cost own_cost_of_runs(cost_limiter *state, const graph_node *node, double runs) {
  if (runs >= (double)node->invocations)
    return node->self;
  graph_cost cost = {0};
  for (size_t i = 0; i < node->lines.count; i++) {
    const line_cost *line = &node->lines.lines[i];
    graph_cost all = {(double)line->instructions, (double)line->executions};
    graph_cost once_each = {runs * (double)line->size, runs};
    cost = cost_sum(cost, line->repeats ? all : lesser_cost(all, once_each));
  }
  state->steps += node->lines.count / 4;
  return cost;
}

static graph_cost limit_from(cost_limiter *state, size_t source, double count, size_t avoided) {
  search_from(state, source, avoided);
  if (state->has_given_up)
    return state->total;
  state->vertices[source].arriving += count;
  for (int pass = 0; pass < PASSES; pass++)
    for (size_t i = state->reached_count; i-- > 0;)
      take_back_excess_calls(state, &state->vertices[state->reached[i]]);
  graph_cost cost = {0};
  for (size_t i = 0; i < state->reached_count; i++) {
    size_t index = state->reached[i];
    if (index < state->library)
      cost = cost_sum(
          cost, own_cost_of_runs(state, &state->graph->nodes[index], state->vertices[index].runs));
  }
  return cost;
}

graph_cost limit_of_calls(cost_limiter *limiter, size_t node, uint64_t count) {
  return limit_from(limiter, node, (double)count, SIZE_MAX);
}

graph_cost limit_outside(cost_limiter *limiter, size_t node) {
  return limit_from(limiter, limiter->start, 1, node);
}

uint64_t calls_within_limit(const cost_limiter *limiter, size_t caller, size_t call) {
  const vertex *from = &limiter->vertices[caller];
  uint64_t count = limiter->graph->nodes[caller].calls[call].count;
  if (limiter->has_given_up)
    return count;
  if (from->search != limiter->search)
    return 0;
  return from->arcs[call].repeats || from->runs >= (double)count ? count : (uint64_t)from->runs;
}
