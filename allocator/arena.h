/* The one range of addresses in which mimalloc keeps its blocks. So an address alone tells whether
 * a block is mimalloc's or the next allocator's. */
#ifndef INSTR_ALLOCATOR_ARENA_H
#define INSTR_ALLOCATOR_ARENA_H

#include "huge_pages.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Larger blocks are left to glibc, which can often grow them in place. */
enum { LARGEST_ARENA_BLOCK = 16 * 1024 };

/* mimalloc gives memory to a thread in segments of this size and alignment. */
#define SEGMENT ((size_t)32 << 20)

/* These are read on every call, and seldom change. */
typedef struct {
  _Alignas(64) uintptr_t start;
  _Atomic size_t size;
  _Atomic size_t live_size;     /* The same, but 0 once mimalloc may no longer be called. */
  _Atomic size_t largest_block; /* 0 while the arena gives out no blocks. */
} arena_bounds;

extern __attribute__((visibility("hidden"))) arena_bounds arena;

static inline size_t read_bound(_Atomic size_t *bound) {
  return atomic_load_explicit(bound, memory_order_relaxed);
}

static inline bool is_in_arena(const void *block) {
  return (uintptr_t)block - arena.start < read_bound(&arena.size);
}

static inline bool can_mimalloc_free(const void *block) {
  return (uintptr_t)block - arena.start < read_bound(&arena.live_size);
}

/* A size of 0 never suits it. */
static inline bool suits_arena(size_t size) {
  return size - 1 < read_bound(&arena.largest_block);
}

/* Gives mimalloc more memory. Returns false if there is none, or another thread is doing that. */
bool grow_arena(void);

/* The start of a segment is never on a huge page. */
static inline bool is_at_start_of_segment(const void *block) {
  return (uintptr_t)block % SEGMENT < HUGE_PAGE;
}

/* A thread's first requests go to glibc, so that one which does little never sets up a segment. */
enum { FIRST_REQUESTS = 1000 };
extern __attribute__((visibility("hidden"))) _Thread_local unsigned requests_so_far;

#endif
