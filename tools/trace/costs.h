/* Dead writes and traces as costs of lines and calls, for the report and the callgrind export. */
#ifndef INSTR_TRACE_COSTS_H
#define INSTR_TRACE_COSTS_H

#include "trace/waste.h"

/* Indexes into extra_cost.costs. */
enum { COST_DEAD, COST_KILLING, DEAD_COSTS };
enum { COST_READS, COST_WRITES, COST_CALLS, TRACE_COSTS };

/* Either a source line's own costs, or the inclusive costs of its calls to one function. */
typedef struct {
  const char *function; /* "" for uninstrumented code. */
  const char *file;
  const fb_call_frame *callee; /* NULL for a line's own costs. */
  uint64_t line;
  uint64_t calls; /* Known only from a trace. */
  uint64_t costs[TRACE_COSTS];
  size_t activations; /* While a trace is read: the open calls of the function that starts here. */
  bool is_written;
} extra_cost;

/* What a folder may hold besides counts. At most one of `dead_writes` and `trace` is set. */
typedef struct {
  const fb_dead_writes *dead_writes;
  fb_trace *trace;
  extra_cost *costs; /* By function, file and line. */
  size_t cost_count;
} extras;

/* Like open_profile, but also reads the dead writes in the folders. If the paths hold only traces,
 * it reads those, and the profile is empty. `found` is to be closed in any case. */
fb_profile *open_profile_and_extras(char **paths, int count, extras *found);
void close_extras(extras *found);

/* Returns NULL if the paths hold none of that kind. A failure is only a warning, since the counts
 * are still worth showing. */
const fb_dead_writes *find_waste(const waste_kind *kind, char **paths, int count, bool is_quiet);

/* Returns the first of a function's costs, and says how many it has. */
extra_cost *extra_costs_of(const extras *found, const char *function, size_t *count);

#endif
