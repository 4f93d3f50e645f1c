#include "trimming.h"

#include "next_allocator.h"

#include <limits.h>
#include <malloc.h>
#include <stdint.h>
#include <unistd.h>

enum { KEPT_AT_FIRST = 4 << 20, GLIBC_LARGEST_MMAP_THRESHOLD = 32 << 20 };
/* A fall is seen only after the next allocation has undone a part of it. */
enum { MARGIN = 4 };

static _Atomic uintptr_t highest_end;
static _Atomic uintptr_t kept = KEPT_AT_FIRST;

/* When a mapped block is freed, glibc raises its threshold for mapping to that size, and the one
 * for trimming to twice as much. Unlike mallopt, this lets it go on adapting. */
void keep_some_freed_memory(void) {
  next_allocator()->free(next_allocator()->malloc(KEPT_AT_FIRST / 2));
}

void watch_end_of_heap(void) {
  uintptr_t end = (uintptr_t)sbrk(0);
  uintptr_t highest = highest_end;
  if (end > highest) {
    highest_end = end;
  } else if (MARGIN * (highest - end) > kept) {
    kept = MARGIN * (highest - end);
    mallopt(M_TRIM_THRESHOLD, kept < INT_MAX ? (int)kept : INT_MAX);
    mallopt(M_MMAP_THRESHOLD, GLIBC_LARGEST_MMAP_THRESHOLD);
  }
}
