/* The shadow memory that abi/trace_abi.h describes, and which object each address belongs to. */
#ifndef INSTR_RUNTIME_DEAD_WRITES_SHADOW_H
#define INSTR_RUNTIME_DEAD_WRITES_SHADOW_H

#include "abi/trace_abi.h"

#include <stdbool.h>
#include <stddef.h>

/* Each thread counts in a lane of its own, until there are this many. Later threads share lanes,
 * and must add atomically. */
enum { OWN_LANES = 64 };

bool shadow_start(void);

/* Tells a thread where the shadow is. */
void shadow_describe(struct instr_dead_thread *thread);

/* Treats every pending write as read, except those to variables whose address never escapes. */
void shadow_forget(void);

void shadow_read(uintptr_t address, size_t size);
void shadow_write(struct instr_dead_thread *thread, uintptr_t address, size_t size, uint32_t cell);

/* Starts the life of an object that `context` made. */
void shadow_add_object(uintptr_t address, size_t size, uint32_t context);
void shadow_remove_object(uintptr_t address);

#endif
