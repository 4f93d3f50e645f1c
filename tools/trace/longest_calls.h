/* Chooses the longest calls of a trace, with memory in proportion to the number that it keeps. */
#ifndef INSTR_TRACE_LONGEST_CALLS_H
#define INSTR_TRACE_LONGEST_CALLS_H

#include <instr/trace.h>

typedef struct {
  uint64_t time;  /* In nanoseconds. Within a thread it never goes back. */
  uint64_t order; /* How many calls and returns came before. */
} call_moment;

typedef struct {
  call_moment begin, end;
  const char *function;
  uint32_t process;
  uint32_t thread;
} whole_call;

typedef struct {
  whole_call *calls; /* In the order in which they began. The caller frees them. */
  size_t count;
  uint64_t dropped;
  bool failed;
} call_list;

/* Keeps at most `most` calls, which must not be 0. A call that is kept has its callers kept. */
call_list longest_calls(fb_trace *trace, size_t most);

#endif
