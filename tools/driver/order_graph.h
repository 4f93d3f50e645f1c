/* The call graph from training, by symbol name. A linker's ordering file cannot tell apart static
 * functions of one name, so those share a node. */
#ifndef INSTR_DRIVER_ORDER_GRAPH_H
#define INSTR_DRIVER_ORDER_GRAPH_H

#include <instr/feedback.h>

typedef struct {
  size_t callee;
  uint64_t count;
} order_call;

typedef struct {
  const char *name;
  uint64_t size; /* In IR instructions. */
  uint64_t work; /* IR instructions executed. */
  bool is_hot;
  bool has_first_run;
  /* Its calls are consecutive in order_graph.calls, in the order of their sites. */
  size_t first_call;
  size_t call_count;
} order_node;

typedef struct {
  order_node *nodes; /* The functions that ran, sorted by name. */
  size_t node_count;
  order_call *calls;
  size_t call_count;
  size_t call_capacity;
  size_t *first_runs; /* The nodes whose first run was recorded, in that order. */
  size_t first_run_count;
} order_graph;

#define NO_NODE SIZE_MAX

/* `functions` are ordered by identity. */
order_graph make_order_graph(const fb_function *const *functions, size_t count,
                             const fb_summary *summary);
void add_first_runs(order_graph *graph, const fb_function *const *functions, size_t count);
void free_order_graph(order_graph *graph);
size_t find_node(const order_graph *graph, const char *name);

#endif
