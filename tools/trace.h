/* The ways in which `instr trace` shows a trace, and what it shares with `instr dead-writes`. */
#ifndef INSTR_TOOLS_TRACE_H
#define INSTR_TOOLS_TRACE_H

#include "set.h"

#include <instr/trace.h>
#include <stdio.h>

/* Options that have the reader's warnings printed. */
fb_run_options warning_options(void);

/* Returns the next event, or NULL at the end. After a failure, which it prints, sets *failed. */
const fb_event *next_event(fb_trace *trace, bool *failed);

/* Text that is made once for each key, since a trace repeats a few names very often. A zeroed cache
 * is empty. */
typedef fb_set text_cache;

/* `make` returns text for the cache to own. */
const char *cached_text(text_cache *cache, const void *key, const void *second_key,
                        char *(*make)(const void *key, const void *second_key));
void free_text_cache(text_cache *cache);

/* Each returns false if reading failed. */
bool write_chrome_trace(FILE *out, fb_trace *trace);
bool write_folded_calls(FILE *out, fb_trace *trace);
bool write_folded_time(FILE *out, fb_trace *trace);

#endif
