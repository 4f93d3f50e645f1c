/* Writing to a hole in a mapped file raises SIGBUS if the disk is full. The runtime's handler then
 * maps private memory in its place, but a seccomp filter may forbid that. So the holes are filled
 * before the process enters a sandbox. Both functions need the runtime's lock. */
#ifndef INSTR_RUNTIME_STORAGE_HOLES_H
#define INSTR_RUNTIME_STORAGE_HOLES_H

#include "storage/counter_store.h"

/* Takes disk space for the shards that are in use, if there is enough. */
void holes_fill_if_possible(struct counter_store *store);

/* Leaves no hole in any shard, nor in the spares, of which at most `most_spares` unused ones are
 * kept. Whatever the disk has no room for moves to private memory now. */
void holes_remove(struct counter_store *store, uint32_t most_spares);

#endif
