/* What the kernel is asked about the pages of the heap. */
#ifndef INSTR_ALLOCATOR_HUGE_PAGES_H
#define INSTR_ALLOCATOR_HUGE_PAGES_H

#include "abi/allocator_abi.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SMALL_PAGE ((size_t)4096)
#define HUGE_PAGE ((size_t)2 << 20)

typedef struct {
  char *from, *to;
} page_range;

static inline char *round_up(char *address, size_t alignment) {
  return address + (-(uintptr_t)address & (alignment - 1));
}

/* Whether the link asked for glibc's blocks to be on huge pages. */
static inline bool has_large_heap(void) {
  extern const char huge_blocks[] __asm__(INSTR_HUGE_BLOCKS) __attribute__((weak));
  return huge_blocks != NULL;
}

/* This covers every page that the range touches. */
void ask_for_huge_pages(page_range range);

/* Whether the program has touched nearly all pages of a range, which is no longer than a huge page
 * and starts at a small one. */
bool is_fully_used(page_range range);

/* Zeroes a page or more of private, anonymous memory, and makes no more of it resident than its
 * ends. */
void clear_sparingly(page_range range);

#endif
