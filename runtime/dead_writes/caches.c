#include "dead_writes/caches.h"

#include "dead_writes/records.h"
#include "os/sys.h"

static struct instr_lane_cache *caches;
static struct instr_lane_cache empty;

/* They are all mapped now, so that they lie near the records that they point to. */
bool caches_start(void) {
  caches = sys_map_zeros(NULL, INSTR_OWN_LANES * sizeof *caches);
  if (!caches)
    records_give_up(-ENOMEM);
  return caches != NULL;
}

void caches_describe(struct instr_dead_thread *thread) {
  thread->cache = (uintptr_t)(has_own_cache(thread) ? &caches[thread->lane] : &empty);
}
