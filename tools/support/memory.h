/* Allocation that cannot fail: without memory, the command ends with an error. */
#ifndef INSTR_SUPPORT_MEMORY_H
#define INSTR_SUPPORT_MEMORY_H

#include <stddef.h>

/* Returns `memory`, or ends the program if it is NULL. */
void *checked(void *memory);

/* Like calloc, but never returns NULL. */
void *allocate(size_t count, size_t size);

#endif
