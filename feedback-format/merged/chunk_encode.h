#ifndef FB_MERGED_CHUNK_ENCODE_H
#define FB_MERGED_CHUNK_ENCODE_H

#include "merged/layout.h"
#include "model/store.h"

/* Appends the functions to the three parts of a chunk. They must be published, and sorted by
 * identity. */
void fb_encode_chunk(const fb_function *const *functions, size_t count, fb_encoder parts[FB_PARTS]);

#endif
