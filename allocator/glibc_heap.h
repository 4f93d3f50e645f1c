/* Tunes glibc's main heap, the one that ends at the program break: how much free memory it keeps,
 * which blocks are mapped on their own, and which parts are on huge pages. */
#ifndef INSTR_ALLOCATOR_GLIBC_HEAP_H
#define INSTR_ALLOCATOR_GLIBC_HEAP_H

#include <stdbool.h>
#include <stddef.h>

/* A block of this size holds a whole huge page, wherever it starts. */
enum { LARGE_BLOCK = 4 << 20 };

/* The other functions may be called only after this one. */
void start_heap(void);

/* Whether glibc's calloc would write all of a block that, left alone, it would take fresh from the
 * kernel and not touch. */
bool would_calloc_touch(size_t size);

/* Follows glibc's allocations, of which it may miss a few that are tiny. */
void watch_end_of_heap(void);

/* Follows each allocation of a large block, before the program has touched it. */
void note_large_block(const char *block, size_t size);

/* Follows each release of one of glibc's blocks. */
void note_freed_size(size_t size);

/* Gives the kernel the pages of a block that a growing array has left behind, if glibc would have
 * unmapped it. No other thread may be able to use that memory. */
void release_outgrown_block(char *block, size_t size);

#endif
