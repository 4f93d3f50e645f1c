#include "large_blocks.h"

#include "abi/allocator_abi.h"
#include "glibc_heap.h"
#include "huge_pages.h"
#include "next_allocator.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>

enum { KIB = 1024 };
/* A block that is filled from one end wastes less than one huge page. So this many blocks may have
 * them, and as many more as would waste a tenth of the process's memory. */
enum { FIRST_BLOCKS = 3, SHARE_OF_MEMORY = 10 };
/* A block is not resized to give back less than this fraction of it. */
enum { SLACK = 64 };
/* A library may allocate often, though training saw none of it. So the heap is looked at after only
 * one in this many tiny blocks. Those stay small however glibc rounds them. */
enum { TINY_BLOCKS_PER_LOOK = 64, LARGEST_TINY = INSTR_LARGEST_SMALL / 2 };

static _Atomic bool is_following;
static void (*note_growth)(long bytes);
/* This is only a guide, since the blocks of calloc and aligned_alloc count only as they go. */
static _Atomic long large_count;
static _Thread_local size_t newest_size;

static bool is_limited(int resource) {
  struct rlimit limit;
  return getrlimit(resource, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
}

/* Under a limit on memory, a program must fail just where it would have. */
bool start_following_blocks(void (*on_growth)(long bytes)) {
  if (!is_in_front_of_glibc() || is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA))
    return false;
  note_growth = on_growth;
  start_heap();
  is_following = true;
  return true;
}

static bool can_afford_huge_pages(long blocks) {
  struct rusage usage;
  return blocks <= FIRST_BLOCKS ||
         (getrusage(RUSAGE_SELF, &usage) == 0 &&
          blocks <= FIRST_BLOCKS + usage.ru_maxrss / SHARE_OF_MEMORY / (long)(HUGE_PAGE / KIB));
}

static bool needs_no_look(size_t size) {
  static _Thread_local unsigned tiny_blocks;
  return size <= LARGEST_TINY && ++tiny_blocks % TINY_BLOCKS_PER_LOOK != 0;
}

/* This is 0 for a block that is not followed, such as a small one. */
static size_t size_of(void *block) {
  size_t size = block && is_following ? next_allocator()->usable_size(block) : 0;
  return size > INSTR_LARGEST_SMALL ? size : 0;
}

/* Follows a call that replaced a block of `old_size` by `block`. Either may be missing. */
static void *note_change(size_t old_size, char *block, bool may_have_huge_pages) {
  if (!is_following)
    return block;
  int error = errno;
  size_t size = size_of(block);
  if (block)
    watch_end_of_heap();
  if (size != old_size && note_growth)
    note_growth((long)size - (long)old_size);
  if (size)
    newest_size = size;
  if (size >= LARGE_BLOCK && size > old_size)
    note_large_block(block, size);
  if (old_size >= LARGE_BLOCK && size < LARGE_BLOCK && large_count > 0)
    large_count--;
  /* The advice covers all the block's pages, because mremap cannot move a mapping that is split. */
  if (old_size < LARGE_BLOCK && size >= LARGE_BLOCK && may_have_huge_pages && has_large_heap() &&
      can_afford_huge_pages(++large_count))
    ask_for_huge_pages((page_range){block, block + size});
  errno = error;
  return block;
}

void *next_malloc(size_t size) {
  if (needs_no_look(size))
    return next_allocator()->malloc(size);
  return note_change(0, next_allocator()->malloc(size), true);
}

/* A large table may stay mostly untouched, so it gets no huge pages. */
void *next_calloc(size_t count, size_t each) {
  size_t size = 0;
  if (!is_following || __builtin_mul_overflow(count, each, &size) || needs_no_look(size))
    return next_allocator()->calloc(count, each);
  if (!would_calloc_touch(size))
    return note_change(0, next_allocator()->calloc(count, each), false);
  char *block = next_allocator()->malloc(size);
  int error = errno;
  if (block)
    clear_sparingly((page_range){block, block + size});
  errno = error;
  return note_change(0, block, false);
}

void *next_realloc(void *block, size_t size) {
  size_t old_size = size_of(block);
  if (!old_size && needs_no_look(size))
    return next_allocator()->realloc(block, size);
  /* An array that grows by one element at a time mostly has the room already. */
  if (old_size && size <= old_size && size >= old_size - old_size / SLACK)
    return block;
  void *resized = next_allocator()->realloc(block, size);
  /* glibc has freed the old block by now, so another thread might have it already. */
  if (old_size && resized && resized != block && __libc_single_threaded)
    release_outgrown_block(block, old_size);
  return resized || !size ? note_change(old_size, resized, true) : NULL;
}

/* A container that grows allocates a much larger block, and then frees the old. */
static __attribute__((noinline)) void note_release(void *block, size_t size) {
  if (newest_size >= size + size / 3)
    release_outgrown_block(block, size);
  note_freed_size(size);
  note_change(size, NULL, false);
}

void next_free(void *block) {
  size_t size = size_of(block);
  if (size)
    note_release(block, size);
  next_allocator()->free(block);
}
