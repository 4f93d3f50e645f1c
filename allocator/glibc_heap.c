#include "glibc_heap.h"

#include "huge_pages.h"
#include "next_allocator.h"

#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MIB = 1 << 20, KEPT_AT_FIRST = 4 * MIB, GLIBC_LARGEST_MMAP_THRESHOLD = 32 * MIB };
enum { GLIBC_FIRST_MMAP_THRESHOLD = 128 << 10 };
/* A fall is seen only after the next allocation has undone a part of it. */
enum { MARGIN = 4 };

/* The kernel gives a huge page only if all of it is mapped when it is first touched, so the heap
 * must grow in long steps. The first holds three, which are taken on trust. Each of the others is a
 * small share of the heap, which bounds what a wrong guess can waste. */
enum { SHORTEST_STEP = 8 * MIB, LONGEST_STEP = 32 * MIB, SHARE_OF_HEAP = 8 };
/* This much comes before the first huge page, so that a run which does little never clears one. */
enum { SMALL_START = 256 << 10 };

static char *start;
static _Atomic size_t mmap_threshold;
static _Atomic size_t largest_freed;

/* These belong to the thread that holds `is_watching`. */
static atomic_flag is_watching = ATOMIC_FLAG_INIT;
static char *_Atomic last_end;
static char *highest_end;
static size_t kept;
static size_t step;
static size_t largest_mapped;
static page_range sample; /* A part on small pages, which shows how fully blocks are used. */
static bool is_dense;     /* What the last sample showed. */

static bool is_in_heap(const char *block, size_t size) {
  return block >= start && block + size <= (char *)sbrk(0);
}

static void read_sample(void) {
  if (sample.from) {
    is_dense = is_fully_used(sample);
    if (is_dense)
      ask_for_huge_pages(sample);
  }
  sample = (page_range){0};
}

static void keep_at_least(size_t size) {
  if (size > kept) {
    kept = size;
    mallopt(M_TRIM_THRESHOLD, size < INT_MAX ? (int)size : INT_MAX);
  }
}

static void choose_next_step(const char *end) {
  size_t share = (size_t)(end - start) / SHARE_OF_HEAP;
  step = share < SHORTEST_STEP ? SHORTEST_STEP : share > LONGEST_STEP ? LONGEST_STEP : share;
  mallopt(M_TOP_PAD, (int)step);
  /* glibc would trim the step again if it were more than the free memory that it keeps. */
  keep_at_least(step + KEPT_AT_FIRST);
}

/* Also fills the heap up to a little before a huge page, with a block that is never touched. */
static void take_first_step(void) {
  static void *volatile filler;
  choose_next_step(start);
  char *top = next_allocator()->malloc(SMALL_START);
  char *first_huge = round_up(top + SMALL_START + SMALL_PAGE, HUGE_PAGE);
  size_t gap = (size_t)(first_huge - SMALL_START - top);
  next_allocator()->free(top);
  char *end = sbrk(0);
  if (end > start) {
    filler = next_allocator()->malloc(gap);
    sample = (page_range){first_huge - SMALL_START, first_huge};
    ask_for_huge_pages((page_range){first_huge, filler ? end : first_huge});
  }
}

void start_heap(void) {
  start = sbrk(0);
  mmap_threshold = has_large_heap() ? LARGE_BLOCK : LARGE_BLOCK / 2;
  mallopt(M_MMAP_THRESHOLD, (int)mmap_threshold);
  keep_at_least(KEPT_AT_FIRST);
  if (has_large_heap())
    take_first_step();
  last_end = highest_end = sbrk(0);
}

bool would_calloc_touch(size_t size) {
  return size >= GLIBC_FIRST_MMAP_THRESHOLD && size < mmap_threshold;
}

/* glibc has already written where the free end of its heap begins, a step before the break. So that
 * place has small pages, and serves as the next sample. A larger block has a rule of its own. */
static void follow_growth(char *old_end, char *end) {
  char *sample_end = round_up(end - step, HUGE_PAGE);
  page_range next = {sample_end - HUGE_PAGE, sample_end};
  read_sample();
  if (is_dense) {
    if (next.from - old_end <= LARGE_BLOCK)
      ask_for_huge_pages((page_range){old_end, next.from});
    ask_for_huge_pages((page_range){next.to, end});
  }
  sample = next;
  choose_next_step(end);
}

/* glibc hands the free end of its heap back to the kernel. If the heap has shrunk and is now used
 * again, it keeps that much from then on, lest each round of work fault it in again. */
void watch_end_of_heap(void) {
  if (sbrk(0) == last_end || atomic_flag_test_and_set(&is_watching))
    return;
  char *end = sbrk(0);
  if (end > last_end && has_large_heap())
    follow_growth(last_end, end);
  if (end > highest_end)
    highest_end = end;
  keep_at_least(MARGIN * (size_t)(highest_end - end));
  last_end = end;
  atomic_flag_clear(&is_watching);
}

/* The heap may keep more free memory than glibc's own settings would, so that goes before it can
 * add to a new peak. This takes a walk of the free blocks, but happens only a few times. */
void note_large_block(const char *block, size_t size) {
  if (is_in_heap(block, size) || atomic_flag_test_and_set(&is_watching))
    return;
  if (size > largest_mapped + largest_mapped / 2) {
    largest_mapped = size;
    if (largest_freed >= MIB) {
      read_sample();
      malloc_trim(0);
      last_end = highest_end = sbrk(0);
    }
  }
  atomic_flag_clear(&is_watching);
}

/* Left alone, glibc stops mapping blocks of a size once it has seen one freed. Any call of mallopt
 * ends that, so it is done here. */
void note_freed_size(size_t size) {
  if (size > largest_freed)
    largest_freed = size;
  if (size < mmap_threshold || size + SMALL_PAGE > GLIBC_LARGEST_MMAP_THRESHOLD ||
      atomic_flag_test_and_set(&is_watching))
    return;
  mmap_threshold = size + SMALL_PAGE;
  mallopt(M_MMAP_THRESHOLD, (int)mmap_threshold);
  keep_at_least(2 * size);
  atomic_flag_clear(&is_watching);
}

/* A free block has glibc's notes in its first and last words, so those pages stay. */
void release_outgrown_block(char *block, size_t size) {
  if (size < MIB || size <= largest_freed || !is_in_heap(block, size))
    return;
  char *from = round_up(block, SMALL_PAGE) + SMALL_PAGE;
  char *to = round_up(block + size, SMALL_PAGE) - 2 * SMALL_PAGE;
  int error = errno;
  madvise(from, (size_t)(to - from), MADV_DONTNEED);
  errno = error;
}
