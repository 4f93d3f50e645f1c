#include "support/checksum.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t fb_hash(const void *bytes, size_t size) {
  return bytes ? XXH3_64bits(bytes, size) : XXH3_64bits("", 0);
}
