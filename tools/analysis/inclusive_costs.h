/* Estimates what each function and each call costs, callees included. */
#ifndef INSTR_ANALYSIS_INCLUSIVE_COSTS_H
#define INSTR_ANALYSIS_INCLUSIVE_COSTS_H

#include "analysis/call_graph.h"

/* Fills in the inclusive costs, and their ranges, of a graph that was just built. */
void estimate_inclusive_costs(call_graph *graph);

#endif
