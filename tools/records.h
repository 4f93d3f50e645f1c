/* Facts about records that every output needs. */
#ifndef INSTR_RECORDS_H
#define INSTR_RECORDS_H

#include <instr/feedback.h>

/* Returns a block's out edges in order of target, with parallel ones summed. The caller frees them.
 */
fb_entry *distinct_edges(const fb_record *block, size_t *count);

/* Whether part of the record's counts was assumed rather than seen. */
bool is_estimated(const fb_table *table, const fb_record *record);

size_t count_tables(const fb_function *function, uint32_t kind);

#endif
