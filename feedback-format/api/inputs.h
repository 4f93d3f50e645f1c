/* Finds the feedback files that a list of paths stands for, and sums them. */
#ifndef FB_API_INPUTS_H
#define FB_API_INPUTS_H

#include "merged/layout.h"
#include "model/store.h"

typedef struct {
  const char **paths; /* These are sorted, and the store owns them. */
  size_t count;
} fb_path_list;

/* Adds the files to the store, and lists in `used` those that were read. Sets *layouts if they were
 * all merged files, to those that they had in common. */
fb_status fb_sum_inputs(const char *const *paths, size_t path_count, const fb_options *options,
                        fb_store *store, fb_path_list *used, fb_packed_layouts *layouts,
                        fb_error *error);

/* Compares two elements of an array of strings, for qsort. */
int fb_by_text(const void *left, const void *right);

#endif
