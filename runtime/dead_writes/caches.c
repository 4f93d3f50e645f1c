#include "dead_writes/caches.h"

#include "os/sys.h"

static struct instr_node_cache *node_caches;
static struct instr_node_cache no_nodes;
static struct instr_step_cache no_steps;

bool caches_start(void) {
  node_caches = sys_map_zeros(NULL, INSTR_OWN_LANES * sizeof *node_caches);
  if (!node_caches)
    records_give_up(-ENOMEM);
  return node_caches != NULL;
}

/* The slots hold counts, so they are part of the file. */
static struct instr_step_cache *add_step_cache(uint32_t lane) {
  uint32_t size = sizeof(struct instr_step_cache) / sizeof(struct instr_dead_record);
  struct instr_dead_record *record = records_allocate(1 + size);
  if (!record)
    return &no_steps;
  record->value = size;
  record_set_key(record, (struct record_key){INSTR_STEP_CACHE | lane << INSTR_LANE_SHIFT, 0, 0, 0});
  return (struct instr_step_cache *)(record + 1);
}

void caches_describe(struct instr_dead_thread *thread, bool finds_repeats) {
  bool has_own_lane = thread->attached && thread->lane < INSTR_OWN_LANES;
  thread->nodes = (uintptr_t)(has_own_lane ? &node_caches[thread->lane] : &no_nodes);
  if (!thread->steps)
    thread->steps = (uintptr_t)&no_steps;
  if (has_own_lane && finds_repeats && thread->steps == (uintptr_t)&no_steps)
    thread->steps = (uintptr_t)add_step_cache((uint32_t)thread->lane);
}

/* A signal handler may use or fill the same slot at any point. */
void cache_node(const struct instr_dead_thread *thread, uint32_t shift, uint64_t key,
                uint64_t handle) {
  struct instr_node_cache *cache = pointer_to((uintptr_t)thread->nodes);
  if (!cache || cache == &no_nodes)
    return;
  volatile struct instr_node_slot *slot = &cache->slots[(key + shift) % INSTR_NODE_SLOTS];
  slot->key = 0;
  slot->handle = handle;
  slot->key = key;
  if (slot->handle != handle)
    slot->key = 0;
}

/* Moves a slot's counts to the thread's total and its step's record. */
static void empty_slot(struct instr_dead_thread *thread, volatile struct instr_step_slot *slot) {
  uint32_t before = instr_cell_in_key(slot->key);
  uint32_t after = slot->after;
  uint32_t counts = slot->counts;
  uint32_t same = instr_slot_same_bytes(after, counts);
  struct instr_dead_record *step =
      same && before & (INSTR_STORED | INSTR_LOADED) ? step_record(thread, before, after) : NULL;
  slot->counts = 0;
  if (step)
    records_count(step, same);
  thread->repeats[after & INSTR_STORED ? INSTR_SILENT_STORES : INSTR_REDUNDANT_LOADS].bytes +=
      instr_slot_bytes(after, counts);
}

/* An odd key keeps signal handlers out of the slot. One that comes between an inline check's
 * comparison and its addition may still take the slot, and with it the count of that one access. */
bool cache_step(struct instr_dead_thread *thread, uint32_t entry, uint32_t place, uint32_t before,
                uint32_t after, bool is_same) {
  struct instr_step_cache *cache = pointer_to((uintptr_t)thread->steps);
  if (!cache || cache == &no_steps)
    return false;
  uint64_t key = instr_key_base(entry, place) + before;
  struct instr_step_slot *slot =
      &cache->slots[key / 2 % INSTR_STEP_SLOTS + instr_slot_shift(place)];
  uint64_t old_key = __atomic_fetch_or(&slot->key, 1, __ATOMIC_ACQUIRE);
  if (old_key & 1)
    return false;
  /* The inline check has counted the access that filled the slot. */
  bool is_counted = old_key == key && slot->counts > INT32_MAX;
  empty_slot(thread, slot);
  slot->after = after;
  slot->counts = is_counted ? 0 : INSTR_ONE_ACCESS + is_same;
  __atomic_store_n(&slot->key, key, __ATOMIC_RELEASE);
  return true;
}
