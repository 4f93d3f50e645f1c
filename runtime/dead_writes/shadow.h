/* The shadow memory that abi/trace_abi.h describes, and which object each address belongs to. */
#ifndef INSTR_RUNTIME_DEAD_WRITES_SHADOW_H
#define INSTR_RUNTIME_DEAD_WRITES_SHADOW_H

#include "abi/trace_abi.h"

#include <stdbool.h>
#include <stddef.h>

/* This bit of an object's context says that another process or the kernel may read it at any time,
 * so that no write to it counts as dead. */
#define SHARED_OBJECT UINT32_C(0x40000000)

/* An object is named by the context that allocated it, for each piece of this many bytes. */
enum { PIECE = 16 };

/* Freeing an object of this size also frees its shadow, as malloc frees its pages. */
enum { RELEASED_OBJECT = 1 << 20 };

bool shadow_start(void);

/* Tells a thread where the shadow is. */
void shadow_describe(struct instr_dead_thread *thread);

/* Treats every pending write as read, except those to variables whose address never escapes. */
void shadow_forget(void);

void shadow_read(uintptr_t address, size_t size);
void shadow_write(struct instr_dead_thread *thread, uintptr_t address, size_t size, uint32_t cell);

/* Returns the context that made the object, or 0. */
uint32_t shadow_object_at(uintptr_t address);

/* Names an object that `context` made. */
void shadow_add_object(uintptr_t address, size_t size, uint32_t context);
/* Returns the size of the object in whole pieces, or 0 if none starts at the address. */
size_t shadow_remove_object(uintptr_t address);

#endif
