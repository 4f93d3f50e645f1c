/* The members that `dump --json` and the report both give for the heap. */
#ifndef INSTR_ANALYSIS_HEAP_JSON_H
#define INSTR_ANALYSIS_HEAP_JSON_H

#include "support/json.h"

#include <instr/feedback.h>

/* These write into an object that is open. */
void write_heap_totals(json_writer *json, const fb_heap *heap);
void write_heap_context(json_writer *json, const fb_heap_context *context, bool demangled);

#endif
