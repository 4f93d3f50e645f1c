/* Finds the functions through which every chain of calls to another function must pass. */
#ifndef INSTR_ANALYSIS_DOMINATORS_H
#define INSTR_ANALYSIS_DOMINATORS_H

#include "analysis/call_graph.h"

/* Returns each node's immediate dominator, or SIZE_MAX for a node that has none. The roots are the
 * functions that only uninstrumented code calls, such as main, and those that `more_roots` marks
 * unless it is NULL. The caller frees the array. */
size_t *find_dominators(const call_graph *graph, const bool *more_roots);

#endif
