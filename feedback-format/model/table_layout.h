/* A layout is a table without its counts: what the compiler knew about the sites.
 *
 * The counts are kept apart, in a flat array of numbers called cells. Each record has a cell for
 * each of its counts, and then one for each of its fixed entries, such as a switch's cases. The
 * entries of open records (FB_RECORD_OPEN) are found at run time, and have no cells. */
#ifndef FB_MODEL_TABLE_LAYOUT_H
#define FB_MODEL_TABLE_LAYOUT_H

#include "support/error.h"

typedef struct {
  /* The counts in its records mean nothing, and its open records have no entries. */
  fb_table table;
  size_t cell_count;
} fb_layout;

static inline bool fb_is_open(const fb_record *record) {
  return (record->flags & FB_RECORD_OPEN) != 0;
}

static inline uint32_t fb_fixed_entry_count(const fb_record *record) {
  return fb_is_open(record) ? 0 : record->entry_count;
}

static inline size_t fb_cell_count(const fb_record *record) {
  return (size_t)record->count_count + fb_fixed_entry_count(record);
}

/* Returns whether records of this kind have a single count, which the sum of their open entries
 * never exceeds. */
static inline bool fb_has_total(uint32_t kind) {
  return kind == FB_ICALL || kind == FB_VALUE || kind == FB_STRIDE || kind == FB_SAMPLE;
}

/* A PU with one of these flags is no source function, or counts one's runs a second time. */
enum { FB_NOT_ORDINARY = FB_FUNCTION_LATE | FB_FUNCTION_HEAP | FB_FUNCTION_REGIONS };

enum { FB_PHASE_SHIFT = 8 };

static inline int fb_identity_phase(const fb_identity *identity) {
  if (identity->flags & FB_FUNCTION_LATE)
    return FB_PHASE_LATE;
  return (int)(identity->flags & FB_FUNCTION_PHASE) >> FB_PHASE_SHIFT;
}

/* Returns the number of counts in a record of this kind, which must be a known one. */
uint32_t fb_count_count(fb_kind kind);

/* Returns whether a published record has a count or an entry that is not 0. */
bool fb_record_ran(const fb_record *record);

/* Checks what <instr/feedback.h> promises about each kind. */
fb_problem fb_check_layout(const fb_table *table);

/* Orders by kind, shape and the arrangement of cells. Tables that compare equal can be summed. */
int fb_compare_structures(const fb_table *left, const fb_table *right);

/* Orders tables of equal structure by everything else except their flags. When tables are summed,
 * the description that sorts first is kept. */
int fb_compare_descriptions(const fb_table *left, const fb_table *right);

/* Known positions come before unknown ones. */
int fb_compare_positions(const fb_position *left, const fb_position *right);

/* Orders by name, file, checksum, `unit`, and the flags that are part of an identity. */
int fb_compare_identities(const fb_identity *left, const fb_identity *right);

/* Copies a layout's records, with their entries and lines, into one allocation that the caller
 * frees. */
fb_record *fb_clone_records(const fb_table *table);

#endif
