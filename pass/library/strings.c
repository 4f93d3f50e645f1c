/* <string.h>, where the first few bytes settle the call. */
#include "bytes.h"

enum { SMALLEST_PAGE = 4096 };

void fast_memmove(char *to, const char *from, size_t size) {
  require(size <= SHORT_COPY);
  move_short(to, from, size);
}

/* Whether peek() stays in the page of the first byte. */
INLINE bool can_peek(const void *at) {
  return (uintptr_t)at % SMALLEST_PAGE <= SMALLEST_PAGE - LANES;
}

/* Reads 16 bytes, which may reach past the object. LLVM would conclude that they are not those of
 * a smaller object, so barriers keep the stores to such an object on their side of the load. */
INLINE lanes peek(const void *at) {
  __asm__ volatile("" ::: "memory");
  const lanes bytes = *(const volatile lanes *)at;
  __asm__ volatile("" ::: "memory");
  return bytes;
}

/* `size` is not 0. */
INLINE int compare(const unsigned char *a, const unsigned char *b, size_t size, bool ends_at_zero) {
  require(can_peek(a) && can_peek(b));
  const lanes left = peek(a);
  lanes same = left == peek(b);
  if (ends_at_zero)
    same &= left != 0;
  const unsigned stops = ~__builtin_ia32_pmovmskb128(same) | 1U << least(size - 1, LANES);
  const unsigned stop = __builtin_ctz(stops);
  require(stop < LANES);
  return a[stop] - b[stop];
}

int fast_strcmp(const void *a, const void *b) {
  return compare(a, b, SIZE_MAX, true);
}

int fast_strncmp(const void *a, const void *b, size_t size) {
  require(size);
  return compare(a, b, size, true);
}

int fast_memcmp(const void *a, const void *b, size_t size) {
  require(size);
  return compare(a, b, size, false);
}
