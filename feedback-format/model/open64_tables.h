/* Builds the tables of foreign functions, which are those from a version 2 file or from
 * hand-written probes. A file's tables are gathered first and added to the store together, so that
 * a file which turns out to be damaged adds nothing. */
#ifndef FB_MODEL_OPEN64_TABLES_H
#define FB_MODEL_OPEN64_TABLES_H

#include "model/store.h"

/* Set `store`, and zero the other fields. */
typedef struct {
  fb_store *store;
  fb_arena arena;
  struct fb_foreign_node *tables;
  fb_identity function; /* The function that new tables belong to. */
} fb_foreign;

/* A call that returns NULL or false has run out of memory. */

/* Makes this the function that new tables belong to. In phase 4, Open64's checksum is just the
 * number of edges, so it is not kept. */
bool fb_foreign_enter(fb_foreign *foreign, const char *file, const char *name, int phase,
                      uint32_t checksum);

/* Gives the function its FB_UNIT record. */
bool fb_foreign_pu(fb_foreign *foreign, uint64_t address, uint32_t size);

/* Returns the records of a new table, with zero counts and no entries. */
fb_record *fb_foreign_table(fb_foreign *foreign, fb_kind kind, uint32_t record_count);

/* Gives the record `count` entries, numbered from 0 and without names. */
fb_entry *fb_foreign_entries(fb_foreign *foreign, fb_record *record, size_t count);

static inline uint64_t *fb_foreign_counts(fb_record *record) {
  return (uint64_t *)record->counts;
}

/* Adds all the tables to the store. */
bool fb_foreign_add(fb_foreign *foreign, uint64_t weight);

#endif
