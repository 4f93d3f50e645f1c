/* What the fast paths of library functions share.
 *
 * This folder is compiled to bitcode for x86-64 Linux, which the plugin carries and
 * transform/fast_paths.cpp puts in front of hot calls. A fast path takes the function's arguments.
 * It either does exactly what glibc or libstdc++ would, or declines before it has changed anything.
 * No system header is used, since the plugin may be built on another kind of machine. */
#ifndef INSTR_LIBRARY_FAST_PATH_H
#define INSTR_LIBRARY_FAST_PATH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline, unused))
/* For a fast path that another one uses. */
#define ALSO_INLINE __attribute__((always_inline))
#define OUT_OF_LINE __attribute__((noinline))

/* The plugin turns this into a jump to the program's own call. So it cannot be used in a function
 * that stays out of line. */
_Noreturn void decline(void);

INLINE void require(bool condition) {
  if (__builtin_expect_with_probability(!condition, true, 0.03))
    decline();
}

INLINE size_t least(size_t a, size_t b) {
  return a < b ? a : b;
}

/* While this is true, no other thread can hold a lock or wait for one. glibc has it since 2.32. */
extern char single_threaded __asm__("__libc_single_threaded") __attribute__((weak));

/* glibc's thread-local variables are as far from the thread pointer in one thread as in any other.
 * startup.c measures those distances. */
typedef enum { ERRNO, CLASSES, TO_LOWER, TO_UPPER, THREAD_LOCALS } thread_local_name;
extern uintptr_t thread_local_offsets[THREAD_LOCALS];

INLINE void *thread_local_address(thread_local_name name) {
  char *thread = NULL;
  /* It is read afresh each time, since a fiber may have moved to another thread. */
  __asm__ volatile("movq %%fs:0, %0" : "=r"(thread));
  return thread + thread_local_offsets[name];
}

#endif
