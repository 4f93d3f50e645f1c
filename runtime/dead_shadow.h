/* The shadow memory that trace_layout.h describes, and which object each address belongs to. */
#ifndef INSTR_RUNTIME_DEAD_SHADOW_H
#define INSTR_RUNTIME_DEAD_SHADOW_H

#include "abi/trace_abi.h"

#include <stdbool.h>
#include <stddef.h>

/* Threads whose lane is below this have it to themselves. */
enum { OWN_LANES = 64 };

bool shadow_start(void);

/* Tells a thread where the shadow is. */
void shadow_describe(struct instr_dead_thread *thread);

/* Takes every pending write as read, but for those to private variables. */
void shadow_forget(void);

void shadow_read(uintptr_t address, size_t size);
void shadow_write(struct instr_dead_thread *thread, uintptr_t address, size_t size, uint32_t cell);

/* Starts the life of an object that `context` made. */
void shadow_add_object(uintptr_t address, size_t size, uint32_t context);
void shadow_remove_object(uintptr_t address);

#endif
