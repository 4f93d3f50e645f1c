/* Reads a trace's calls, with a return added for each that is still open at its thread's end. */
#ifndef INSTR_TRACE_CALL_WALK_H
#define INSTR_TRACE_CALL_WALK_H

#include <instr/trace.h>

/* A walk starts with only `trace` set. */
typedef struct {
  fb_trace *trace;
  bool failed;
  bool ended;
  bool any;
  bool has_upcoming;
  fb_event upcoming;
  fb_event current;
  size_t depth;
} call_walk;

/* Returns the next call or return, or NULL at the end. A return that was added has no position. */
const fb_event *next_call_event(call_walk *walk);

#endif
