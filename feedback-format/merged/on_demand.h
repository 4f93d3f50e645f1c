/* Reads a single merged file on demand. A chunk is added to the store when a name in it is looked
 * up, and either whole or not at all. */
#ifndef FB_MERGED_ON_DEMAND_H
#define FB_MERGED_ON_DEMAND_H

#include "merged/file.h"

typedef struct {
  fb_merged_file merged;
  fb_function_list *chunks; /* A chunk's `functions` is NULL until the chunk is loaded. */
  fb_arena latest;          /* It holds the chunk that was added last. */
} fb_lookup;

/* Takes ownership of a descriptor. The caller must close *out even if this fails. */
fb_problem fb_lookup_open(fb_readable from, fb_store *store, fb_summary *summary, fb_lookup **out);

/* Returns the functions of the chunk that would hold `name`. */
fb_problem fb_lookup_chunk(fb_lookup *lookup, const char *name, fb_function_list *list);

/* Whether the file has key lists, which the next two calls need. */
bool fb_lookup_has_keys(const fb_lookup *lookup);

/* Appends a pointer to each function that ran and has this checksum. */
fb_problem fb_lookup_checksum(fb_lookup *lookup, uint64_t checksum, fb_buffer *functions);
fb_problem fb_lookup_base_name(fb_lookup *lookup, const char *base_name, bool *found);

/* Checks the whole file and loads the rest of its chunks. */
fb_problem fb_lookup_load_all(fb_lookup *lookup);

/* Adds a whole file to a store, which may have the same functions. It may fail halfway. Takes
 * ownership of a descriptor. */
fb_problem fb_add_merged(fb_readable from, fb_store *store);

/* Accepts NULL. */
void fb_lookup_close(fb_lookup *lookup);

#endif
