/* Counts do not say which call of a function was the costly one, so an inclusive cost is known only
 * as a range. A function costs at most what its calls can have cost, and at least what cannot have
 * been spent outside them. A call carries the cost of its callee only when that is not on the stack
 * already, so that recursion counts nothing twice. */
#include "analysis/inclusive_costs.h"

#include "analysis/cost_limit.h"
#include "support/dynamic_array.h"
#include "support/memory.h"

typedef struct {
  graph_call *call;
  size_t caller;      /* SIZE_MAX for uninstrumented code. */
  uint64_t outermost; /* The most of these calls that can have found the callee off the stack. */
} way_in;

typedef struct {
  size_t node;
  way_in *ways;
  size_t way_count;
  double priority;
} callee;

static callee *list_callees(call_graph *graph) {
  callee *all = allocate(graph->node_count, sizeof *all);
  for (size_t i = 0; i < graph->node_count; i++) {
    graph_node *node = &graph->nodes[i];
    all[i].node = i;
    if (node->outside_calls)
      APPENDED(all[i].ways, all[i].way_count) =
          (way_in){&node->from_outside, SIZE_MAX, node->outside_calls};
    for (size_t j = 0; j < node->call_count; j++) {
      callee *called = &all[node->calls[j].callee];
      if (node->calls[j].callee != i)
        APPENDED(called->ways, called->way_count) = (way_in){&node->calls[j], i, 0};
    }
  }
  return all;
}

static int by_falling_priority(const void *left_item, const void *right_item) {
  const callee *left = left_item;
  const callee *right = right_item;
  if (left->priority != right->priority)
    return left->priority < right->priority ? 1 : -1;
  return (left->node > right->node) - (left->node < right->node);
}

/* In a huge program only the first functions get narrow ranges, so those with costly code some
 * levels below them go first. */
static void sort_by_priority(const call_graph *graph, callee *all) {
  enum { LEVELS = 20 };
  for (int level = 0; level < LEVELS; level++) {
    for (size_t i = 0; i < graph->node_count; i++) {
      const graph_node *node = &graph->nodes[i];
      double priority = node->self.instructions;
      for (size_t j = 0; j < node->call_count; j++) {
        const graph_call *call = &node->calls[j];
        double invocations = (double)graph->nodes[call->callee].invocations;
        priority += all[call->callee].priority * fmin((double)call->count / invocations, 1);
      }
      all[i].priority = priority;
    }
  }
  sort_items(all, graph->node_count, sizeof *all, by_falling_priority);
}

/* A call costs at least what the callee's other calls cannot account for. */
static void bound_calls(cost_limiter *limiter, const graph_node *node, const callee *own) {
  graph_cost all_most = {0};
  for (size_t i = 0; i < own->way_count; i++) {
    const way_in *way = &own->ways[i];
    graph_cost *most = &way->call->inclusive.most;
    if (way->outermost >= node->invocations)
      *most = node->inclusive.most;
    else if (way->outermost)
      *most = lesser_cost(node->inclusive.most, limit_of_calls(limiter, own->node, way->outermost));
    all_most = cost_sum(all_most, *most);
  }
  for (size_t i = 0; i < own->way_count; i++) {
    cost_range *range = &own->ways[i].call->inclusive;
    graph_cost rest = cost_beyond(node->inclusive.least, cost_beyond(all_most, range->most));
    range->least = lesser_cost(rest, range->most);
  }
}

static void divide_among_calls(const graph_node *node, const callee *own) {
  cost_range rest = node->inclusive;
  double outermost = 0;
  for (size_t i = 0; i < own->way_count; i++) {
    rest.least = cost_beyond(rest.least, own->ways[i].call->inclusive.least);
    rest.most = cost_beyond(rest.most, own->ways[i].call->inclusive.least);
    outermost += (double)own->ways[i].outermost;
  }
  for (size_t i = 0; i < own->way_count; i++) {
    graph_call *call = own->ways[i].call;
    double part = (double)own->ways[i].outermost / fmax(outermost, 1);
    call->share = (cost_range){cost_sum(call->inclusive.least, scaled_cost(rest.least, part)),
                               cost_sum(call->inclusive.least, scaled_cost(rest.most, part))};
  }
}

/* `total` leaves out recursion that the counts show no way into, as it is above no other function.
 */
static void bound_function(cost_limiter *limiter, call_graph *graph, callee *own,
                           graph_cost total) {
  graph_node *node = &graph->nodes[own->node];
  graph_cost most = limit_of_calls(limiter, own->node, node->invocations);
  graph_cost least = cost_beyond(total, limit_outside(limiter, own->node));
  least = cost_sum(node->self, cost_beyond(lesser_cost(least, most), node->self));
  node->inclusive = (cost_range){least, most};
  for (size_t i = 0; i < own->way_count; i++) {
    way_in *way = &own->ways[i];
    if (way->caller != SIZE_MAX)
      way->outermost = calls_within_limit(limiter, way->caller,
                                          (size_t)(way->call - graph->nodes[way->caller].calls));
  }
}

void bound_inclusive_costs(call_graph *graph) {
  cost_limiter *limiter = make_cost_limiter(graph);
  graph_cost total = limit_outside(limiter, SIZE_MAX);
  callee *all = list_callees(graph);
  sort_by_priority(graph, all);
  for (size_t i = 0; i < graph->node_count; i++)
    if (all[i].way_count || all[i].priority > 0)
      bound_function(limiter, graph, &all[i], total);
  for (size_t i = 0; i < graph->node_count; i++) {
    bound_calls(limiter, &graph->nodes[all[i].node], &all[i]);
    divide_among_calls(&graph->nodes[all[i].node], &all[i]);
    free(all[i].ways);
  }
  free(all);
  free_cost_limiter(limiter);
}
