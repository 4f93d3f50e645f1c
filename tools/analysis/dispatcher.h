/* A dispatcher is a function like an interpreter's main loop. One long activation of it does most
 * of a program's work, and it may also be re-entered a million times to run a short callback. An
 * average over all of its calls describes neither kind. */
#ifndef INSTR_ANALYSIS_DISPATCHER_H
#define INSTR_ANALYSIS_DISPATCHER_H

#include "analysis/call_graph.h"

/* `members` holds the indices in `nodes` of `count` mutually recursive functions. Returns the
 * position in `members` of their dispatcher, or SIZE_MAX if none of them looks like one. */
size_t find_dispatcher(const graph_node *nodes, const size_t *members, size_t count);

/* For a line or a call in a dispatcher that ran `count` times, returns the share of those times
 * that is taken to belong to the short activations. */
double short_share(const graph_node *dispatcher, uint64_t count);

#endif
