/* Works out the least and the most that each inclusive cost can be, given the counts. */
#ifndef INSTR_ANALYSIS_COST_RANGES_H
#define INSTR_ANALYSIS_COST_RANGES_H

#include "analysis/call_graph.h"

/* Fills in the `range` of each function and call. `cycles` gives each node the number of its set of
 * mutually recursive functions, from 1, with a callee's number never above its caller's. */
void find_cost_ranges(call_graph *graph, const size_t *cycles);

#endif
