#include "large_blocks.h"

#include "abi/allocator_abi.h"
#include "arena.h"
#include "next_allocator.h"
#include "trimming.h"

#include <errno.h>
#include <mimalloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>

/* A block of this size holds a whole huge page, wherever it starts. */
enum { LARGE_BLOCK = 4 << 20, KIB = 1024, PAGE = 4096 };
/* A block that is filled from one end wastes less than one huge page. So this many blocks may have
 * them, and as many more as would waste a tenth of the process's memory. */
enum { FIRST_BLOCKS = 3, SHARE_OF_MEMORY = 10 };

/* Giving memory back takes time in proportion to the arena. So glibc's blocks must first have grown
 * by a share of that, and some time must have passed. */
enum { LEAST_GROWTH = 4 << 20, SHARE_OF_ARENA = 16, LEAST_INTERVAL_MS = 50 };
/* A block is not resized to give back less than this fraction of it. */
enum { SLACK = 64 };

extern const char huge_blocks[] __asm__(INSTR_HUGE_BLOCKS) __attribute__((weak));

/* These are only guides, since the blocks of aligned_alloc and its kin are not seen as they come.
 */
static _Atomic long large_count;
static _Atomic long growth; /* In bytes, since the lowest point after memory was last given back. */

static bool can_afford_huge_pages(long blocks) {
  struct rusage usage;
  return blocks <= FIRST_BLOCKS ||
         (getrusage(RUSAGE_SELF, &usage) == 0 &&
          blocks <= FIRST_BLOCKS + usage.ru_maxrss / SHARE_OF_MEMORY / (long)(HUGE_PAGE / KIB));
}

/* The advice covers all the block's pages, because mremap cannot move a mapping that is split. */
static void ask_for_huge_pages(char *block, size_t size) {
  size_t before = (uintptr_t)block % PAGE;
  madvise(block - before, before + size, MADV_HUGEPAGE);
}

static bool is_time_to_give_back(void) {
  static _Atomic long next_ms;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  long now_ms = now.tv_sec * 1000 + now.tv_nsec / 1000000;
  if (now_ms < next_ms)
    return false;
  next_ms = now_ms + LEAST_INTERVAL_MS;
  return true;
}

static void note_growth(long bytes) {
  long grown = growth += bytes;
  if (grown < 0) {
    growth = 0;
  } else if (bytes > 0 && grown >= LEAST_GROWTH &&
             (size_t)grown >= arena.live_size / SHARE_OF_ARENA && is_time_to_give_back()) {
    growth = 0;
    mi_collect(/*force=*/true);
  }
}

/* This is 0 for a block that is not followed: a small one, or any while the arena is closed. */
static size_t size_of(void *block) {
  size_t size = block && read_bound(&arena.live_size) ? next_allocator()->usable_size(block) : 0;
  return size > INSTR_LARGEST_SMALL ? size : 0;
}

/* Follows a call that replaced a block of `old_size` by `block`. Either may be missing. */
static void *note_change(size_t old_size, void *block, bool may_have_huge_pages) {
  size_t size = size_of(block);
  if (size == old_size)
    return block;
  int error = errno;
  note_growth((long)size - (long)old_size);
  if (size > old_size)
    watch_end_of_heap();
  if (old_size >= LARGE_BLOCK && size < LARGE_BLOCK && large_count > 0)
    large_count--;
  if (old_size < LARGE_BLOCK && size >= LARGE_BLOCK && can_afford_huge_pages(++large_count) &&
      may_have_huge_pages && huge_blocks)
    ask_for_huge_pages(block, size);
  errno = error;
  return block;
}

void *next_malloc(size_t size) {
  return note_change(0, next_allocator()->malloc(size), true);
}

/* A large table may stay mostly untouched, so it gets no huge pages. */
void *next_calloc(size_t count, size_t each) {
  return note_change(0, next_allocator()->calloc(count, each), false);
}

void *next_realloc(void *block, size_t size) {
  size_t old_size = size_of(block);
  /* An array that grows by one element at a time mostly has the room already. */
  if (old_size && size <= old_size && size >= old_size - old_size / SLACK)
    return block;
  void *resized = next_allocator()->realloc(block, size);
  return resized || !size ? note_change(old_size, resized, true) : NULL;
}

void next_free(void *block) {
  note_change(size_of(block), NULL, false);
  next_allocator()->free(block);
}
