/* What the readers of traces and of dead writes share: site tables and call paths. */
#ifndef FB_TRACE_COMMON_H
#define FB_TRACE_COMMON_H

#include "abi/trace_abi.h"
#include "support/file.h"
#include "support/string_table.h"

#include <instr/trace.h>

/* Checks a site table that may take up at most `size` bytes. */
fb_problem fb_check_site_table(const struct instr_site_table *table, size_t size);

/* The items must each start with a uint32_t, and be sorted by it. Returns the last item whose
 * number is at most `number`, or NULL. */
const void *fb_find_range(const fb_buffer *items, size_t item_size, uint32_t number);
void fb_sort_ranges(fb_buffer *items, size_t item_size);

/* Interns call paths, so that equal ones have the same address. A zeroed pool is empty. */
typedef struct {
  fb_string_pool strings;
  fb_set frames;
} fb_path_pool;

/* Returns the call path that leads from one of a table's frames, through the frames that it was
 * inlined at, to `caller`. Returns NULL if memory ran out. */
const fb_call_frame *fb_intern_path(fb_path_pool *pool, const struct instr_site_table *table,
                                    uint32_t frame, const fb_call_frame *caller);

/* Returns `path` with the column, field and size of the access at `site`, or NULL. */
const fb_call_frame *fb_intern_access(fb_path_pool *pool, const struct instr_site_table *table,
                                      const struct instr_site *site, const fb_call_frame *path);
void fb_path_pool_free(fb_path_pool *pool);

#endif
