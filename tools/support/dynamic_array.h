/* Arrays that grow by one item at a time, from NULL and a count of 0. */
#ifndef INSTR_SUPPORT_DYNAMIC_ARRAY_H
#define INSTR_SUPPORT_DYNAMIC_ARRAY_H

#include "support/memory.h"

#include <stdlib.h>

/* Makes room for one more item. The capacity is not stored: it is always the least power of two
 * that holds `count` items. */
static inline void *with_room(void *items, size_t count, size_t size) {
  return count & (count - 1) ? items : checked(reallocarray(items, count ? 2 * count : 1, size));
}

/* Adds an item to the array and gives it as an lvalue, as in `APPENDED(items, count) = item`. */
#define APPENDED(items, count)                                                                     \
  (*((items) = with_room(items, count, sizeof *(items)), &(items)[(count)++]))

/* qsort must not be given NULL, even with no items. */
static inline void sort_items(void *items, size_t count, size_t size,
                              int (*compare)(const void *, const void *)) {
  if (count)
    qsort(items, count, size, compare);
}

#endif
