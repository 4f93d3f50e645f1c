/* Passes requests on to the next allocator, and follows glibc's blocks. It puts the largest on huge
 * pages, and as they grow in number it makes mimalloc give back the memory that it no longer uses.
 */
#ifndef INSTR_ALLOCATOR_LARGE_BLOCKS_H
#define INSTR_ALLOCATOR_LARGE_BLOCKS_H

#include <stddef.h>

void *next_malloc(size_t size);
void *next_calloc(size_t count, size_t each);
void *next_realloc(void *block, size_t size);
void next_free(void *block);

#endif
