#include "large_blocks.h"

#include "arena.h"
#include "next_allocator.h"
#include "trimming.h"

#include <errno.h>
#include <mimalloc.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* A block of this size holds a whole huge page, wherever it starts. */
enum { LARGE_BLOCK = 4 << 20, HUGE_PAGE_KIB = 2048, PAGE = 4096 };
/* A block that is filled from one end wastes less than one huge page. So this many blocks may have
 * them, and as many more as would waste a tenth of the process's memory. */
enum { FIRST_BLOCKS = 3, SHARE_OF_MEMORY = 10 };

/* Giving memory back takes time in proportion to the arena, so glibc's blocks must first have grown
 * by a share of that. */
enum { LEAST_GROWTH = 4 << 20, SHARE_OF_ARENA = 16 };

/* These are only guides, since the blocks of aligned_alloc and its kin are not seen as they come.
 */
static _Atomic long large_count;
static _Atomic long growth; /* In bytes, since the lowest point after memory was last given back. */

static bool can_afford_huge_pages(long blocks) {
  struct rusage usage;
  return blocks <= FIRST_BLOCKS ||
         (getrusage(RUSAGE_SELF, &usage) == 0 &&
          blocks <= FIRST_BLOCKS + usage.ru_maxrss / SHARE_OF_MEMORY / HUGE_PAGE_KIB);
}

/* The advice covers all the block's pages, because mremap cannot move a mapping that is split. */
static void ask_for_huge_pages(char *block, size_t size) {
  size_t before = (uintptr_t)block % PAGE;
  madvise(block - before, before + size, MADV_HUGEPAGE);
}

static void make_room(size_t size) {
  long grown = growth += (long)size;
  if (grown >= LEAST_GROWTH && (size_t)grown >= arena.live_size / SHARE_OF_ARENA) {
    growth = 0;
    mi_collect(/*force=*/true);
  }
}

void *note_new_block(void *block, bool may_have_huge_pages) {
  if (!block || !read_bound(&arena.live_size))
    return block;
  int error = errno;
  size_t size = next_allocator()->usable_size(block);
  make_room(size);
  watch_end_of_heap();
  if (size >= LARGE_BLOCK && can_afford_huge_pages(++large_count) && may_have_huge_pages &&
      wants_huge_pages())
    ask_for_huge_pages(block, size);
  errno = error;
  return block;
}

void note_old_block(void *block) {
  if (!read_bound(&arena.live_size))
    return;
  size_t size = next_allocator()->usable_size(block);
  if (size >= LARGE_BLOCK && large_count > 0)
    large_count--;
  if ((growth -= (long)size) < 0)
    growth = 0;
}
