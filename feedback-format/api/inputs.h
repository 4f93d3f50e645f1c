/* Finds the feedback files that a list of paths stands for, and sums them. */
#ifndef FB_API_INPUTS_H
#define FB_API_INPUTS_H

#include "model/store.h"

/* Adds the files to the store, and lists in `used` those that were read. If `merged` is not NULL
 * and the files are all merged ones, it may get their sum instead, as fb_profile_encode would give
 * it. */
fb_status fb_sum_inputs(const char *const *paths, size_t path_count, const fb_options *options,
                        fb_store *store, fb_path_list *used, fb_buffer *merged, fb_error *error);

#endif
