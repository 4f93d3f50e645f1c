#ifndef FB_SUPPORT_CHECKSUM_H
#define FB_SUPPORT_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

/* Returns XXH3-64 with seed 0. The format uses it for every checksum and for its index. */
uint64_t fb_hash(const void *bytes, size_t size);

#endif
