#ifndef FB_MERGED_CHUNK_ENCODE_H
#define FB_MERGED_CHUNK_ENCODE_H

#include "merged/layout.h"
#include "model/store.h"

/* Appends one part of a chunk to `out`. The functions must have been through fb_put_in_order, and
 * be sorted by identity. */
void fb_encode_part(const fb_function *const *functions, size_t count, size_t part, bool is_lean,
                    fb_buffer *out);

#endif
