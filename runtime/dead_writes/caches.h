/* The caches that instrumented code consults before it calls the runtime. abi/trace_abi.h has their
 * layout. Only a lane's one thread uses its cache, along with that thread's signal handlers. */
#ifndef INSTR_RUNTIME_DEAD_WRITES_CACHES_H
#define INSTR_RUNTIME_DEAD_WRITES_CACHES_H

#include "abi/trace_abi.h"

#include <stdbool.h>
#include <stddef.h>

/* Returns false, with a warning, if there is no address space left. */
bool caches_start(void);

/* Tells a thread where its cache is. One that shares its lane gets a cache that stays empty. */
void caches_describe(struct instr_dead_thread *thread);

static inline bool has_own_cache(const struct instr_dead_thread *thread) {
  return thread->attached && thread->lane < INSTR_OWN_LANES;
}

/* Returns NULL if the thread has no cache of its own. */
static inline struct instr_lane_cache *cache_of(const struct instr_dead_thread *thread) {
  return has_own_cache(thread)
             ? (struct instr_lane_cache *)(uintptr_t)thread->cache // NOLINT(*-int-to-ptr)
             : NULL;
}

/* A signal handler may use or fill the same slot at any point. */
static inline void cache_put(volatile struct instr_cache_slot *slot, uint64_t key, uint64_t value) {
  slot->key = 0;
  slot->value = value;
  slot->key = key;
  if (slot->value != value)
    slot->key = 0;
}

#endif
