/* The caches that instrumented code consults before it calls the runtime. abi/trace_abi.h has their
 * layout. Only a lane's one thread uses its caches, along with that thread's signal handlers. */
#ifndef INSTR_RUNTIME_DEAD_WRITES_CACHES_H
#define INSTR_RUNTIME_DEAD_WRITES_CACHES_H

#include "dead_writes/records.h"

/* Returns false, with a warning, if there is no address space left. */
bool caches_start(void);

/* Tells a thread where its caches are. One that shares its lane gets caches that stay empty. */
void caches_describe(struct instr_dead_thread *thread, bool finds_repeats);

void cache_node(const struct instr_dead_thread *thread, uint32_t shift, uint64_t key,
                uint64_t handle);

/* Counts an access in the slot for its step from `before` to `after`. Returns false if it cannot.
 * `place` is that of the access among the sites of the function whose context is `entry`. */
bool cache_step(struct instr_dead_thread *thread, uint32_t entry, uint32_t place, uint32_t before,
                uint32_t after, bool is_same);

/* Returns NULL if the file cannot grow. */
static inline struct instr_dead_record *step_record(const struct instr_dead_thread *thread,
                                                    uint32_t before, uint32_t after) {
  uint32_t tag = INSTR_STEP | (uint32_t)thread->lane << INSTR_LANE_SHIFT;
  return records_obtain((struct record_key){tag, before, after, 0});
}

#endif
