/* The symbols by which the plugin, the link step and the allocator tell each other things. */
#ifndef INSTR_ABI_ALLOCATOR_ABI_H
#define INSTR_ABI_ALLOCATOR_ABI_H

/* The link step defines these to put mimalloc's blocks, and glibc's, on huge pages. */
#define INSTR_HUGE_ARENA "__instr_huge_arena"
#define INSTR_HUGE_BLOCKS "__instr_huge_blocks"

/* An object has a local symbol of this name, followed by that of a library function, if the plugin
 * has seen that none of its calls of the function can upset another allocator. */
#define INSTR_HARMLESS_PREFIX "__instr_harmless."

/* These are malloc and operator new for a size that is a multiple of the alignment, from 1 up to
 * the largest small one. */
#define INSTR_MALLOC_SMALL "__instr_malloc_small"
#define INSTR_NEW_SMALL "__instr_new_small"
enum { INSTR_BLOCK_ALIGNMENT = 16, INSTR_LARGEST_SMALL = 1024 };

#endif
