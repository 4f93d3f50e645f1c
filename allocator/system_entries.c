/* The allocation functions of a program that allocates seldom, but has a large heap. glibc serves
 * every block, and these only follow it so as to ask for huge pages. */
#include "large_blocks.h"
#include "next_allocator.h"

#include <errno.h>
#include <malloc.h>

__attribute__((constructor(101))) static void follow_glibc(void) {
  int error = errno;
  start_following_blocks(NULL);
  errno = error;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

void *malloc(size_t size) {
  return next_malloc(size);
}

void free(void *block) {
  next_free(block);
}

void *calloc(size_t count, size_t each) {
  return next_calloc(count, each);
}

void *realloc(void *block, size_t size) {
  return next_realloc(block, size);
}

size_t malloc_usable_size(void *block) {
  return next_allocator()->usable_size(block);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
