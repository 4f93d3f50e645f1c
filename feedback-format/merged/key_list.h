/* A key list is a section of sorted 64-bit keys. Each page of it has a checksum, so a binary search
 * reads and checks only a few pages. */
#ifndef FB_MERGED_KEY_LIST_H
#define FB_MERGED_KEY_LIST_H

#include "merged/layout.h"

/* Appends the distinct 64-bit numbers in `keys` to `section` as a key list, and frees `keys`. */
void fb_put_key_list(fb_buffer *section, fb_buffer *keys);

/* Appends the section's keys from `least` to `most` to `found`. */
fb_problem fb_find_keys(fb_readable from, const fb_section *section, uint64_t least, uint64_t most,
                        fb_buffer *found);

#endif
