/* Passing the pages of a sleeping thread's shard to a thread that needs some.
 *
 * Even a thread that does little touches many pages, so hundreds of sleeping ones would take much
 * memory and disk. Once an image has many shards, a thread therefore parks its own before a call
 * that may block; see core/parking.c. Another thread may then take the pages behind it. The sleeper
 * keeps the address, where it gets other pages when it wakes. No count moves, so none can be lost.
 *
 * The word `parking` in the shard's header settles a race between the two. It is the sleeper's
 * token while the shard is parked, and whoever clears it has the pages. */
#ifndef INSTR_RUNTIME_STORAGE_IDLE_SHARDS_H
#define INSTR_RUNTIME_STORAGE_IDLE_SHARDS_H

#include "storage/counter_store.h"

enum { NOT_PARKED, ABOUT_TO_PARK };

/* A token is never one of those, and means nothing to another thread, process or run. */
static inline uint32_t parking_token(uintptr_t thread_pointer) {
  const struct owner *self = &this_process->self;
  return (uint32_t)hash_mix(self->nonce + self->pid, thread_pointer) | 2;
}

static inline bool parking_change(struct instr_extent *extent, uint32_t from, uint32_t to) {
  return __atomic_compare_exchange_n(&extent->parking, &from, to, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_RELAXED);
}

/* Takes the pages of a shard that is parked or whose thread has ended, and maps them at a new
 * address. Returns false if there are none, or too few shards for that to pay. Needs the lock. */
bool idle_shards_take(struct counter_store *store, struct backing *taken);

#endif
