/* <string.h>, where the first few bytes settle the call. */
#include "bytes.h"

void fast_memmove(char *to, const char *from, size_t size) {
  require(size <= SHORT_COPY);
  move_short(to, from, size);
}

size_t fast_strlen(const char *text) {
  require(can_peek(text));
  const unsigned ends = bits_of(peek(text) == 0);
  require(ends);
  return first_of(ends);
}

const char *fast_strchr(const char *text, int wanted) {
  require(can_peek(text));
  const lanes bytes = peek(text);
  const unsigned stops = bits_of((bytes == 0) | (bytes == (char)wanted));
  require(stops);
  text += first_of(stops);
  return *text == (char)wanted ? text : NULL;
}

const char *fast_memchr(const char *text, int wanted, size_t size) {
  require(size && can_peek(text));
  const size_t found = first_of(bits_of(peek(text) == (char)wanted) | 1U << least(size, LANES));
  require(found < LANES);
  return found < size ? text + found : NULL;
}

size_t fast_strcspn(const char *text, const char *set) {
  require(can_peek(text));
  const lanes bytes = peek(text);
  lanes found = bytes == 0;
  for (; *set; set++)
    found |= bytes == *set;
  require(bits_of(found));
  return first_of(bits_of(found));
}

/* `size` is not 0. */
INLINE int compare(const unsigned char *a, const unsigned char *b, size_t size, bool ends_at_zero) {
  require(can_peek(a) && can_peek(b));
  const lanes left = peek(a);
  lanes same = left == peek(b);
  if (ends_at_zero)
    same &= left != 0;
  const size_t stop = first_of(~bits_of(same) | 1U << least(size - 1, LANES));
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
