#include "storage/holes.h"

#include <signal.h>

/* Spares that may never be used take no more than this part of the disk's free space. */
enum { SHARE_OF_FREE_SPACE = 4 };

static int fill(struct counter_store *store, uint64_t epoch, uint64_t offset, size_t size) {
  int error = tally_open(&store->tally);
  if (error)
    return error;
  return epoch == store->tally.epoch ? sys_fill_holes(store->tally.fd, offset, size) : -ENOENT;
}

static bool is_extent(const struct backing *backing) {
  return backing->extent && (backing->kind == IN_FILE || backing->kind == IN_PARENTS);
}

void holes_fill_if_possible(struct counter_store *store) {
  for (const struct shard *shard = store->shards; shard; shard = shard->next)
    if (is_extent(&shard->backing))
      fill(store, shard->backing.epoch, shard->backing.offset, head_shard_size(&store->head));
}

/* Where the file cannot be asked for the space, each page is written to, without changing it. That
 * either takes the space, or raises SIGBUS while the runtime can still recover. */
static void fill_or_fault(struct counter_store *store, const struct backing *range, size_t size) {
  int error = fill(store, range->epoch, range->offset, size);
  if (!error)
    return;
  if (sys_is_full(error))
    process_warn(store->tally.folder, error);
  sys_change_signals(SIG_UNBLOCK, signal_bit(SIGBUS));
  for (size_t at = 0; at < size; at += PAGE)
    __sync_bool_compare_and_swap((uint32_t *)((char *)range->extent + at), 0, 0);
}

static void fill_spares(struct counter_store *store, uint64_t most_unused) {
  struct spares *spares = &store->spares;
  uint64_t room = tally_open(&store->tally) ? 0 : sys_free_space(store->tally.fd);
  /* Without the figure, the disk is taken to have room. */
  for (; room && most_unused * spares->shard_size > room / SHARE_OF_FREE_SPACE; most_unused /= 2) {
  }
  uint64_t wanted = spares->mapped->extent.used + most_unused;
  if (wanted < spares->capacity)
    spares->capacity = wanted ? (uint32_t)wanted : 1;
  struct backing whole = {
      .extent = &spares->mapped->extent, .epoch = spares->epoch, .offset = spares->offset};
  fill_or_fault(store, &whole, sizeof *spares->mapped + spares->capacity * spares->shard_size);
}

void holes_remove(struct counter_store *store, uint32_t most_spares) {
  for (const struct shard *shard = store->shards; shard; shard = shard->next)
    if (is_extent(&shard->backing))
      fill_or_fault(store, &shard->backing, head_shard_size(&store->head));
  if (store->spares.mapped)
    fill_spares(store, most_spares);
}
