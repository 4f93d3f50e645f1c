/* Writes waste as JSON. Each call adds members to an open object. For a page, C++ names are
 * demangled. */
#ifndef INSTR_TRACE_WASTE_JSON_H
#define INSTR_TRACE_WASTE_JSON_H

#include "support/json.h"
#include "trace/waste.h"

/* What `instr dead-writes --json` and its like print, with at most `top` lines and pairs. */
void write_waste(json_writer *json, const waste_kind *kind, const fb_dead_writes *results,
                 size_t top);

void write_waste_totals(json_writer *json, const waste_kind *kind, const fb_dead_writes *results);
void write_frame(json_writer *json, const fb_call_frame *frame);

#endif
