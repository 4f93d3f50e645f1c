#include "arena.h"

#include "abi/allocator_abi.h"
#include "large_blocks.h"

#include <errno.h>
#include <mimalloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>
#include <time.h>

/* Each segment takes two of the 65,530 mappings that Linux allows a process. */
#define LARGEST_ARENA (8192 * SEGMENT)

/* Memory that is used again this soon is not handed back to the kernel in between. */
enum { RELEASE_DELAY_MS = 250 };

/* Giving memory back takes time in proportion to the arena. So glibc's blocks must first have grown
 * by a share of that, and some time must have passed. */
enum { LEAST_GROWTH = 4 << 20, SHARE_OF_ARENA = 16, LEAST_INTERVAL_MS = 50 };

extern const char huge_arena[] __asm__(INSTR_HUGE_ARENA) __attribute__((weak));

arena_bounds arena;
_Thread_local unsigned requests_so_far;

/* Each thread may waste most of a huge page. So with several, a segment has none until that would
 * be a small part of it. */
static void choose_page_sizes(char *segment) {
  size_t start = __libc_single_threaded ? HUGE_PAGE : SEGMENT / 2;
  madvise(segment, start, MADV_NOHUGEPAGE);
  if (huge_arena)
    madvise(segment + start, SEGMENT - start, MADV_HUGEPAGE);
}

/* The arena doubles, so that it takes address space only in proportion to its use. mimalloc makes
 * each segment accessible when it needs it. */
static bool extend(void) {
  size_t size = arena.size;
  size_t more = size ? size : SEGMENT;
  if (size + more > LARGEST_ARENA)
    return false;
  char *end = (char *)(arena.start + size); /* NOLINT(performance-no-int-to-ptr) */
  char *mapped = mmap(end, more, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped != end) {
    if (mapped != MAP_FAILED)
      munmap(mapped, more);
    return false;
  }
  for (size_t offset = 0; offset < more; offset += SEGMENT)
    choose_page_sizes(end + offset);
  arena.size = arena.live_size = size + more;
  return mi_manage_os_memory(end, more, /*is_committed=*/false, /*is_large=*/false,
                             /*is_zero=*/true, /*numa_node=*/-1);
}

bool grow_arena(void) {
  static atomic_flag is_growing = ATOMIC_FLAG_INIT;
  if (atomic_flag_test_and_set(&is_growing))
    return false;
  /* A failure is final, since mimalloc searches its whole heap before it refuses a block. */
  bool grew = extend();
  arena.largest_block = grew ? LARGEST_ARENA_BLOCK : 0;
  if (grew)
    atomic_flag_clear(&is_growing);
  return grew;
}

/* glibc lets the child of a threaded process allocate. mimalloc's state may be half changed by a
 * thread that is gone, so the child leaves the arena's blocks as they are. */
static void leave_arena_after_fork(void) {
  if (!__libc_single_threaded)
    arena.largest_block = arena.live_size = 0;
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

/* As glibc's blocks grow, mimalloc gives back the memory that it no longer uses. */
static void make_room_for_glibc(long bytes) {
  static _Atomic long growth; /* Since the lowest point after memory was last given back. */
  long grown = growth += bytes;
  size_t size = arena.live_size;
  if (grown < 0) {
    growth = 0;
  } else if (bytes > 0 && size && grown >= LEAST_GROWTH && (size_t)grown >= size / SHARE_OF_ARENA &&
             is_time_to_give_back()) {
    growth = 0;
    mi_collect(/*force=*/true);
  }
}

/* Linux maps nothing between 2 and 18 TiB unless it is asked to. The place there follows from that
 * of the stack, so it is random whenever the process's other addresses are. */
static uintptr_t choose_start(void) {
  enum { LOWEST = 1 << 16, PLACES = 1 << 19 };
  return (LOWEST + getauxval(AT_RANDOM) / SMALL_PAGE % PLACES) * SEGMENT;
}

/* Valgrind redirects malloc to its own, which counts no requests. */
static bool is_malloc_ours(void) {
  void *(*volatile allocate)(size_t) = malloc;
  requests_so_far = 0;
  free(allocate(1));
  return requests_so_far > 0;
}

/* Until this has run, and for good if it declines, every call goes to the next allocator. */
__attribute__((constructor(101))) static void open_arena(void) {
  int error = errno;
  mi_process_init();
  if (is_malloc_ours() && start_following_blocks(make_room_for_glibc) &&
      pthread_atfork(NULL, NULL, leave_arena_after_fork) == 0) {
    mi_option_enable(mi_option_limit_os_alloc);
    mi_option_set(mi_option_use_numa_nodes, 1);
    mi_option_set(mi_option_eager_commit_delay, 0);
    mi_option_set(mi_option_decommit_delay, RELEASE_DELAY_MS);
    requests_so_far = FIRST_REQUESTS;
    arena.start = choose_start();
    grow_arena();
  }
  errno = error;
}
