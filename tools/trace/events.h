/* Reads traces and dead writes, and prints the reader's warnings and errors. */
#ifndef INSTR_TRACE_EVENTS_H
#define INSTR_TRACE_EVENTS_H

#include <instr/trace.h>

/* Returns default options, with which the reader's warnings are printed. */
fb_run_options warning_options(void);

/* Returns the next event, or NULL at the end. After a failure, which it prints, sets *failed. */
const fb_event *next_event(fb_trace *trace, bool *failed);

#endif
