/* glibc hands the free end of its heap back to the kernel. Small blocks used to hold that end in
 * place. Without them, a program that works in rounds would fault its heap in again each time. */
#ifndef INSTR_ALLOCATOR_TRIMMING_H
#define INSTR_ALLOCATOR_TRIMMING_H

/* Makes glibc keep a few free megabytes. */
void keep_some_freed_memory(void);

/* Follows each of glibc's allocations. If the heap has shrunk and is now used again, glibc will
 * keep that much from then on. */
void watch_end_of_heap(void);

#endif
