/* Writes a trace's calls in the formats of other tools. */
#ifndef INSTR_TRACE_EXPORT_H
#define INSTR_TRACE_EXPORT_H

#include <instr/trace.h>
#include <stdio.h>

/* Each returns false if reading failed. */
bool write_chrome_trace(FILE *out, fb_trace *trace);
bool write_perfetto_trace(FILE *out, fb_trace *trace, size_t most_calls);
bool write_folded_calls(FILE *out, fb_trace *trace);
bool write_folded_time(FILE *out, fb_trace *trace);

#endif
