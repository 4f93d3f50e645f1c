/* What the readers of traces and of dead writes share: finding their files, and site tables. */
#ifndef FB_TRACE_COMMON_H
#define FB_TRACE_COMMON_H

#include "file.h"
#include "string_table.h"
#include "trace_layout.h"

#include <instr/trace.h>

typedef struct {
  const char *ident;
  const char *suffix;
  const char *wrong_kind; /* The problem with a file of another kind. */
  const char *none_found; /* That with a folder that has none. */
} fb_run_kind;

/* Calls `visit` for each file of a kind, in order of name. Within a folder, a file's problem is a
 * warning. */
fb_status fb_visit_runs(const fb_run_kind *kind, const char *const *paths, size_t path_count,
                        const fb_run_options *options,
                        fb_problem (*visit)(void *context, const char *path, int file,
                                            const struct instr_run_header *header),
                        void *context, fb_error *error);

/* A copy with every field set, of options that may be NULL or from another release. */
fb_run_options fb_complete_options(const fb_run_options *options);

/* For what is wrong with a path, but is no damage. `error` may be NULL. */
void fb_describe(fb_error *error, const char *path, const char *message);
void fb_warn_of_run(const fb_run_options *options, const char *path, const char *message);

/* Checks a table that has `size` bytes at its disposal. */
fb_problem fb_check_site_table(const struct instr_site_table *table, size_t size);

/* The items each start with a uint32_t, and are sorted by it. Returns the last whose number is at
 * most `number`, or NULL. */
const void *fb_find_range(const fb_buffer *items, size_t item_size, uint32_t number);
void fb_sort_ranges(fb_buffer *items, size_t item_size);

/* Equal call paths get one address. A zeroed pool is empty. */
typedef struct {
  fb_string_pool strings;
  fb_set frames;
} fb_path_pool;

/* The path of one of a table's frames, through those it was inlined at, to `caller`. Returns NULL
 * if memory ran out. */
const fb_call_frame *fb_intern_path(fb_path_pool *pool, const struct instr_site_table *table,
                                    uint32_t frame, const fb_call_frame *caller);
void fb_path_pool_free(fb_path_pool *pool);

#endif
