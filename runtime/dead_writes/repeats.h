/* Silent stores and redundant loads, on the cells that abi/trace_abi.h describes. */
#ifndef INSTR_RUNTIME_DEAD_WRITES_REPEATS_H
#define INSTR_RUNTIME_DEAD_WRITES_REPEATS_H

#include "abi/trace_abi.h"

#include <stdbool.h>
#include <stddef.h>

/* Needs the runtime's lock. Starts those of the `analyses` that have not been started. */
bool repeats_start(uint32_t analyses);

/* Tells a thread where the shadows are. */
void repeats_describe(struct instr_dead_thread *thread);

/* Forgets the accesses to memory that is given to a new object. `object` is its context, or 0. */
void repeats_renew(uintptr_t address, size_t size, uint32_t object);

/* Gives back the pages that shadow a large object which is freed. */
void repeats_release(uintptr_t begin, uintptr_t end);

/* Notes a write by a library function, which is never taken for a silent one. */
void repeats_write(struct instr_dead_thread *thread, uintptr_t address, size_t size,
                   uint32_t context);

#endif
