#include "storage/idle_shards.h"

enum {
  /* An image is crowded once its shards are both this many and this large together. */
  CROWD = 16,
  CROWD_BYTES = 32 << 20,
  /* Waking without pages costs system calls and page faults. So after this many such losses a
   * thread gets new pages instead, and threads that wake often soon all have their own. */
  LOSSES_PER_GAIN = 64,
  /* Asking whether a thread has ended takes a system call. */
  MOST_QUESTIONS = 32
};

static bool is_crowded(struct counter_store *store) {
  if (store->is_crowded)
    return true;
  uint64_t count = 0;
  for (const struct shard *shard = store->shards; shard; shard = shard->next)
    count += shard->backing.extent != NULL;
  return store->is_crowded = count >= CROWD && count * head_shard_size(&store->head) >= CROWD_BYTES;
}

static struct shard *find_ended(const struct counter_store *store) {
  int questions = 0;
  for (struct shard *shard = store->shards; shard && questions < MOST_QUESTIONS;
       shard = shard->next) {
    if (!backing_is_claimed(store, &shard->backing))
      continue;
    if (!process_has_thread(shard->thread_id))
      return shard;
    questions++;
  }
  return NULL;
}

static struct shard *claim_parked(struct counter_store *store) {
  if (++store->losses % LOSSES_PER_GAIN == 0)
    return NULL;
  for (struct shard *shard = store->shards; shard; shard = shard->next)
    if (backing_is_claimed(store, &shard->backing) &&
        parking_change(shard->backing.extent, parking_token(shard->thread_pointer), NOT_PARKED))
      return shard;
  return NULL;
}

/* If this fails half-way, the sleeper finds its shard no longer parked, but still its own. */
bool idle_shards_take(struct counter_store *store, struct backing *taken) {
  if (store->is_confined || sys_is_minimal() || seccomp_is_active(&this_process->sys.filters) ||
      !is_crowded(store) || tally_open(&store->tally))
    return false;
  struct shard *idle = find_ended(store);
  if (!idle)
    idle = claim_parked(store);
  size_t size = head_shard_size(&store->head);
  void *mapping = NULL;
  if (!idle || sys_map_sparse(store->tally.fd, idle->backing.offset, size, &mapping))
    return false;
  if (!sys_map_zeros(idle->backing.extent, size)) {
    sys_unmap(mapping, size);
    return false;
  }
  *taken = idle->backing;
  idle->backing.extent = NULL;
  idle->backing.baseline = NULL;
  atomic_signal_fence(memory_order_release);
  idle->vacant = taken->extent;
  taken->extent = mapping;
  return true;
}
