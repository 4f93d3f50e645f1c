/* Passes requests on to the next allocator, follows glibc's blocks, and puts the largest on huge
 * pages. */
#ifndef INSTR_ALLOCATOR_LARGE_BLOCKS_H
#define INSTR_ALLOCATOR_LARGE_BLOCKS_H

#include <stdbool.h>
#include <stddef.h>

/* Until this has succeeded, requests are only passed on. `on_growth` may be NULL; it is told by how
 * many bytes glibc's blocks have grown or shrunk. */
bool start_following_blocks(void (*on_growth)(long bytes));

void *next_malloc(size_t size);
void *next_calloc(size_t count, size_t each);
void *next_realloc(void *block, size_t size);
void next_free(void *block);

#endif
