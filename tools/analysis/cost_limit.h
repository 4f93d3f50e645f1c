/* The most that some calls of a function can have cost, callees included, given only the counts. */
#ifndef INSTR_ANALYSIS_COST_LIMIT_H
#define INSTR_ANALYSIS_COST_LIMIT_H

#include "analysis/call_graph.h"

typedef struct cost_limiter cost_limiter;

/* The graph must outlive the result. */
cost_limiter *make_cost_limiter(const call_graph *graph);
void free_cost_limiter(cost_limiter *limiter);

/* The most that `count` calls of the function `node` can have cost. */
graph_cost limit_of_calls(cost_limiter *limiter, size_t node, uint64_t count);

/* The most that can have been spent outside every call of the function `node`. */
graph_cost limit_outside(cost_limiter *limiter, size_t node);

/* How many of `caller`'s calls at its site number `call` can have been part of the last limit. */
uint64_t calls_within_limit(const cost_limiter *limiter, size_t caller, size_t call);

#endif
