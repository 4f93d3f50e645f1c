/* Follows the blocks that go to glibc. It puts the largest on huge pages, and as they grow in
 * number it makes mimalloc give back the memory that it no longer uses. */
#ifndef INSTR_ALLOCATOR_LARGE_BLOCKS_H
#define INSTR_ALLOCATOR_LARGE_BLOCKS_H

#include <stdbool.h>

/* Follows the next allocator's malloc, calloc or realloc, and returns the block, which may be NULL.
 */
void *note_new_block(void *block, bool may_have_huge_pages);

/* Comes before its free or realloc of a block. */
void note_old_block(void *block);

#endif
