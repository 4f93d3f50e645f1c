/* Copying a few bytes with few branches. */
#ifndef INSTR_LIBRARY_BYTES_H
#define INSTR_LIBRARY_BYTES_H

#include "fast_path.h"

enum { LANES = 16, SHORT_COPY = 32 };

typedef char lanes __attribute__((vector_size(LANES), aligned(1)));

/* As memmove, for at most SHORT_COPY bytes. The pieces overlap, and all are read before any is
 * written. */
INLINE void move_short(char *to, const char *from, size_t size) {
  typedef uint32_t word __attribute__((aligned(1)));
  if (size >= LANES) {
    const lanes head = *(const lanes *)from;
    const lanes tail = *(const lanes *)(from + size - LANES);
    *(lanes *)to = head;
    *(lanes *)(to + size - LANES) = tail;
  } else if (size >= 4) {
    const size_t step = (size & 8) / 2;
    const size_t last = size - 4;
    const word first = *(const word *)from;
    const word second = *(const word *)(from + step);
    const word third = *(const word *)(from + last - step);
    const word fourth = *(const word *)(from + last);
    *(word *)to = first;
    *(word *)(to + step) = second;
    *(word *)(to + last - step) = third;
    *(word *)(to + last) = fourth;
  } else if (size) {
    const char first = from[0];
    const char middle = from[size / 2];
    const char last = from[size - 1];
    to[0] = first;
    to[size / 2] = middle;
    to[size - 1] = last;
  }
}

INLINE void move_bytes(char *to, const char *from, size_t size) {
  if (__builtin_expect_with_probability(size <= SHORT_COPY, true, 0.9))
    move_short(to, from, size);
  else
    __builtin_memmove(to, from, size);
}

#endif
