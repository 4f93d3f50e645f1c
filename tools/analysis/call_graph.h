/* A profile as a call graph with costs: what the report and the callgrind export both show. */
#ifndef INSTR_ANALYSIS_CALL_GRAPH_H
#define INSTR_ANALYSIS_CALL_GRAPH_H

#include "analysis/graph_cost.h"
#include "analysis/line_costs.h"

typedef struct {
  size_t callee; /* An index into call_graph.nodes. */
  fb_position position;
  uint64_t count; /* Never 0. */
  bool is_indirect;
  cost_range inclusive; /* Of all these calls together. */
  /* Their part of the callee's two bounds, for a format that keeps those only as a sum over calls.
   */
  cost_range share;
} graph_call;

typedef struct {
  const fb_function *function; /* NULL for a callee that was not instrumented. */
  const char *linkage_name;
  /* Demangled. A number is added if another function in a file of the same base name has this
   * name. */
  char *name;
  fb_position position;
  uint64_t invocations;
  uint64_t outside_calls; /* The invocations that no known call explains, as that of main. */
  line_costs lines;
  graph_call *calls; /* By file, then line. */
  size_t call_count;
  graph_cost self;
  cost_range inclusive;
  graph_call from_outside; /* Holds the costs of `outside_calls`. */
} graph_node;

typedef struct {
  graph_node *nodes; /* The profile's functions in their order, then the other callees. */
  size_t node_count;
  size_t function_count;
  const char **files; /* Every file that a position names; sorted. */
  size_t file_count;
} call_graph;

/* `functions` must be all of the profile's, in its order. The inclusive costs are left at 0. */
call_graph build_call_graph(const fb_profile *profile, const fb_function *const *functions,
                            size_t count);
void free_call_graph(call_graph *graph);

/* The index of the first function whose linkage name is `name` or sorts after it. */
size_t first_named(const call_graph *graph, const char *name);

/* The function's outside calls, unless it is one that the C library runs at the start, as main. */
uint64_t unexplained_calls(const graph_node *node);

/* The index of `file` in `files`, or `file_count` if it is not there. */
size_t file_number(const call_graph *graph, const char *file);

#endif
