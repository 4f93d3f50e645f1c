/* Queries on a profile's records that several outputs share. */
#ifndef INSTR_ANALYSIS_RECORDS_H
#define INSTR_ANALYSIS_RECORDS_H

#include "model/table_layout.h"

/* Returns a block's out edges in order of target, with parallel ones summed. The caller frees them.
 */
fb_entry *distinct_edges(const fb_record *block, size_t *count);

/* Whether part of the record's counts was assumed rather than seen. */
bool is_estimated(const fb_table *table, const fb_record *record);

static inline bool has_counts(const fb_record *record) {
  return fb_record_ran(record);
}

/* Whether the record's entries hold the bits of doubles. */
bool holds_floats(uint32_t kind, const fb_record *record);

enum { FLOAT_TEXT_SIZE = 32 };

/* Gives short text that reads back as the same double. Returns whether that is finite. */
bool format_float(int64_t bits, char text[FLOAT_TEXT_SIZE]);

size_t count_tables(const fb_function *function, uint32_t kind);

uint64_t block_executions(const fb_function *function);

/* As fb_profile_functions, for views that need source lines. On failure, prints why. */
bool list_functions_with_lines(fb_profile *profile, const fb_function *const **functions,
                               size_t *count);

#endif
