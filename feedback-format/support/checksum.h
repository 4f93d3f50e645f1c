#ifndef FB_SUPPORT_CHECKSUM_H
#define FB_SUPPORT_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

/* XXH3-64 with seed 0: every checksum of the format, and the hash of its index. */
uint64_t fb_hash(const void *bytes, size_t size);

#endif
