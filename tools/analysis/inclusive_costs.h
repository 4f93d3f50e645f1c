/* Works out the least and the most that each function and each call can cost, callees included. */
#ifndef INSTR_ANALYSIS_INCLUSIVE_COSTS_H
#define INSTR_ANALYSIS_INCLUSIVE_COSTS_H

#include "analysis/call_graph.h"

/* Fills in the inclusive costs of a graph that was just built. */
void bound_inclusive_costs(call_graph *graph);

#endif
