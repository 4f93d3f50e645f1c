#include "storage/spares.h"

#include "os/strings.h"

/* The room is a hole until it is used, but it does count in the file's length. */
enum { USUAL_BYTES = 64 << 20 };

/* A spare shard's first owner word holds its taker's process id, or this if that is unknown. */
#define UNKNOWN_TAKER UINT64_MAX

_Static_assert(sizeof(struct instr_spares) % LARGEST_PAGE == 0, "shards must start on a page");

static struct instr_extent *shard_at(const struct spares *spares, uint32_t index) {
  return (struct instr_extent *)((char *)(spares->mapped + 1) + index * spares->shard_size);
}

/* A file's words are aligned, though i386 does not demand that of their type. */
typedef _Atomic uint64_t shared_word;

static shared_word *taker_of(const struct spares *spares, uint32_t index) {
  return (shared_word *)shard_at(spares, index)->owner;
}

/* The family that last owned the extent has ended. Takers with a known id are checked when needed.
 */
static void free_all(struct spares *spares) {
  for (uint32_t i = 0; i < spares->capacity && i < spares->mapped->extent.used; i++)
    if (*taker_of(spares, i) == UNKNOWN_TAKER)
      *taker_of(spares, i) = 0;
}

void spares_set_aside(struct spares *spares, struct tally_file *tally) {
  if (tally_open(tally) || (spares->mapped && spares->epoch == tally->epoch))
    return;
  size_t shard_size = head_shard_size(tally->head);
  size_t capacity = USUAL_BYTES / shard_size;
  capacity = capacity < FEWEST_SPARES ? FEWEST_SPARES : capacity;
  capacity = capacity > MAX_SPARES ? MAX_SPARES : capacity;
  size_t size = sizeof(struct instr_spares) + capacity * shard_size;
  uint64_t offset = 0;
  void *mapped = NULL;
  bool is_new = false;
  if (tally_claim(tally, INSTR_EXTENT_SPARES, size, &offset, &is_new))
    return;
  if (sys_map_sparse(tally->fd, offset, size, &mapped)) {
    tally_release(tally, offset);
    return;
  }
  spares->epoch = tally->epoch;
  spares->offset = offset;
  spares->capacity = (uint32_t)capacity;
  spares->shard_size = shard_size;
  spares->mapped = mapped;
  spares->mapped->shard_size = shard_size;
  free_all(spares);
}

static bool has_ended(uint64_t taker, const struct owner *self) {
  return taker <= INT32_MAX && taker != self->pid && SYS(kill, taker, 0) == -ESRCH;
}

/* Returns whether the count was lower before. */
static bool count_as_used(struct spares *spares, uint64_t count) {
  shared_word *used = (shared_word *)&spares->mapped->extent.used;
  uint64_t old = *used;
  while (old < count && !atomic_compare_exchange_weak(used, &old, count)) {
  }
  return old < count;
}

struct instr_extent *spares_take(struct spares *spares, const struct owner *self, bool *is_new) {
  for (uint32_t i = 0; spares->mapped && i < spares->capacity; i++) {
    uint64_t taker = *taker_of(spares, i);
    if ((taker && !has_ended(taker, self)) ||
        !atomic_compare_exchange_strong(taker_of(spares, i), &taker,
                                        self->pid ? self->pid : UNKNOWN_TAKER))
      continue;
    *is_new = count_as_used(spares, i + 1);
    return shard_at(spares, i);
  }
  return NULL;
}

/* They are given out in turn, so each goes to a newcomer as late as possible. */
struct instr_extent *spares_share(struct spares *spares) {
  if (!spares->mapped)
    return NULL;
  uint32_t turn = __atomic_fetch_add(&spares->mapped->extent.reserved, 1, __ATOMIC_RELAXED);
  return shard_at(spares, turn % spares->capacity);
}

static bool has_label(const struct instr_spares *mapped, const char *label, size_t size) {
  size_t end = sizeof mapped->labels;
  if (mapped->label_bytes < end)
    end = (size_t)mapped->label_bytes;
  for (size_t at = 0; at + size <= end; at++)
    if ((at == 0 || !mapped->labels[at - 1]) && bytes_equal(mapped->labels + at, label, size))
      return true;
  return false;
}

bool spares_add_label(struct spares *spares, const char *label, size_t size) {
  struct instr_spares *mapped = spares->mapped;
  if (!mapped)
    return false;
  if (has_label(mapped, label, size))
    return true;
  shared_word *label_bytes = (shared_word *)&mapped->label_bytes;
  uint64_t at = atomic_fetch_add(label_bytes, size);
  if (at > sizeof mapped->labels || size > sizeof mapped->labels - at)
    return false;
  bytes_copy(mapped->labels + at, label, size);
  return true;
}
