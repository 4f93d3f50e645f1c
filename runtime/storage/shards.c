#include "storage/shards.h"

#include "os/strings.h"
#include "storage/holes.h"
#include "storage/idle_shards.h"
#include "storage/shard_arithmetic.h"

/* A new thread checks this many shards for one whose thread has ended. Checking all would make
 * starting many threads take quadratic time. */
enum { CHECKS_PER_ATTACH = 16 };

static size_t shard_size(const struct counter_store *store) {
  return head_shard_size(&store->head);
}

/* ---- Backings ---- */

static void drop_backing(const struct counter_store *store, struct backing *backing) {
  struct backing old = *backing;
  backing->extent = NULL;
  backing->baseline = NULL;
  if (old.kind != IN_SPARES)
    sys_unmap(old.extent, shard_size(store));
  baseline_free(old.baseline);
}

/* `fd` is that of the backing's file, or -1. */
static int take_baseline(const struct counter_store *store, struct backing *backing, int fd) {
  return baseline_take(backing_words(backing), head_shard_words(&store->head), fd,
                       backing->offset + sizeof *backing->extent, &backing->baseline);
}

static int map_from_file(struct counter_store *store, struct tally_file *tally,
                         struct backing *backing) {
  *backing = (struct backing){.kind = IN_FILE};
  bool is_new = false;
  int error = tally_open(tally);
  if (!error)
    error = tally_claim(tally, INSTR_EXTENT_BLOCK, shard_size(store), &backing->offset, &is_new);
  if (error)
    return error;
  void *mapping = NULL;
  error = sys_map_sparse(tally->fd, backing->offset, shard_size(store), &mapping);
  backing->extent = mapping;
  if (!error && !is_new)
    error = take_baseline(store, backing, tally->fd);
  if (error) {
    drop_backing(store, backing);
    tally_release(tally, backing->offset);
    return error;
  }
  /* A thread may have been asleep when it last had these pages. */
  if (!is_new && backing->extent->parking != NOT_PARKED)
    backing->extent->parking = NOT_PARKED;
  backing->epoch = tally->epoch;
  return 0;
}

static void report_failure(struct counter_store *store, int error) {
  process_warn(store->tally.folder, error);
}

static int map_from_own_file(struct counter_store *store, struct backing *backing) {
  int error = map_from_file(store, &store->tally, backing);
  /* The file may be a new one, if the last was deleted or cut. */
  int label_error = error ? 0 : labels_save(store->labels, &store->tally);
  if (label_error)
    report_failure(store, label_error);
  return error;
}

/* A baseline cannot be had without mmap, but then neither can a snapshot or a reset. */
static bool use_spare(struct counter_store *store, struct instr_extent *spare, bool is_new,
                      struct backing *backing) {
  *backing = (struct backing){.extent = spare, .kind = IN_SPARES};
  if (spare && !is_new)
    take_baseline(store, backing, -1);
  return spare != NULL;
}

static bool use_free_spare(struct counter_store *store, struct backing *backing) {
  bool is_new = false;
  struct instr_extent *spare = spares_take(&store->spares, &this_process->self, &is_new);
  return use_spare(store, spare, is_new, backing);
}

/* Under a seccomp filter the spares come first, since only some of the calls that a new extent
 * needs may be allowed. Sharing a spare is the last resort. */
static int find_pages_in_file(struct counter_store *store, struct backing *backing) {
  if (store->has_fixed_addresses)
    return map_from_own_file(store, backing);
  bool is_filtered = seccomp_is_active(&this_process->sys.filters);
  if (is_filtered && use_free_spare(store, backing))
    return 0;
  int error = map_from_own_file(store, backing);
  if (!error || (!is_filtered && use_free_spare(store, backing)))
    return 0;
  if (!use_spare(store, spares_share(&store->spares), false, backing))
    return error;
  tally_note_sharing(&store->tally);
  return 0;
}

static bool use_private_memory(struct counter_store *store, struct backing *backing, int error) {
  *backing = (struct backing){.extent = sys_map_zeros(NULL, shard_size(store))};
  report_failure(store, error);
  tally_note_unsaved(&store->tally, true);
  return backing->extent != NULL;
}

static bool find_pages(struct counter_store *store, struct backing *backing) {
  int error = find_pages_in_file(store, backing);
  return !error || use_private_memory(store, backing, error);
}

/* Moves `fresh` to the shard's address, or drops it. */
static int replace_backing(const struct counter_store *store, struct shard *shard,
                           struct backing *fresh) {
  int error = sys_move(fresh->extent, shard->backing.extent, shard_size(store));
  if (error) {
    drop_backing(store, fresh);
    return error;
  }
  struct baseline *old = shard->backing.baseline;
  fresh->extent = shard->backing.extent;
  shard->backing = *fresh;
  baseline_free(old);
  return 0;
}

static void release_extent(const struct counter_store *store, const struct backing *backing) {
  if (backing_is_claimed(store, backing))
    tally_release(&store->tally, backing->offset);
}

/* ---- Threads ---- */

/* libc reuses the stacks of ended threads, so this usually finds a new thread a shard. It also
 * means that no two shards have the same thread pointer, which a forked child relies on. */
static struct shard *find_own(const struct counter_store *store) {
  struct shard *shard = store->shards;
  while (shard && !((shard->backing.extent || shard->vacant) &&
                    shard->thread_pointer == arch_thread_pointer()))
    shard = shard->next;
  return shard;
}

uint64_t *shards_find_own(const struct counter_store *store) {
  const struct shard *shard = find_own(store);
  return shard && shard->backing.extent ? backing_words(&shard->backing) : NULL;
}

/* Asks the kernel which threads have ended. A hook at a thread's end would come too early, because
 * the thread can still run destructors after it. */
static struct shard *find_abandoned(struct counter_store *store) {
  struct shard *start = store->next_to_check ? store->next_to_check : store->shards;
  struct shard *shard = start;
  for (int checks = 0; shard && checks < CHECKS_PER_ATTACH; checks++) {
    store->next_to_check = shard->next ? shard->next : store->shards;
    if (!process_has_thread(shard->thread_id))
      return shard;
    shard = store->next_to_check == start ? NULL : store->next_to_check;
  }
  return NULL;
}

static bool reserve_records(struct counter_store *store, size_t count) {
  if (store->free_record_count >= count)
    return true;
  size_t size = (size_t)round_to_pages(count * sizeof(struct shard));
  struct shard *records = sys_map_zeros(NULL, size);
  if (!records)
    return false;
  store->free_record_count = 0;
  atomic_signal_fence(memory_order_release);
  store->free_records = records;
  atomic_signal_fence(memory_order_release);
  store->free_record_count = size / sizeof *records;
  return true;
}

static struct shard *add_record(struct counter_store *store) {
  if (!reserve_records(store, 1))
    return NULL;
  struct shard *shard = &store->free_records[--store->free_record_count];
  shard->next = store->shards;
  atomic_signal_fence(memory_order_release);
  store->shards = shard;
  return shard;
}

/* A shard that has lost its pages gets others at the same address, unless they are a spare's. */
static bool give_pages(struct counter_store *store, struct shard *shard) {
  struct backing fresh;
  if (!idle_shards_take(store, &fresh) && !find_pages(store, &fresh))
    return false;
  struct instr_extent *vacant = shard->vacant;
  shard->vacant = NULL;
  atomic_signal_fence(memory_order_release);
  shard->backing = vacant && fresh.kind != IN_SPARES ? (struct backing){.extent = vacant} : fresh;
  int error = shard->backing.extent == vacant ? replace_backing(store, shard, &fresh) : 0;
  if (error) {
    report_failure(store, error);
    tally_note_unsaved(&store->tally, true);
  }
  if (vacant)
    shard->backing.extent->tenancy = (uint32_t)process_random();
  return true;
}

uint64_t *shards_attach(struct counter_store *store) {
  struct shard *shard = find_own(store);
  if (!shard)
    shard = find_abandoned(store);
  if (!shard)
    shard = add_record(store);
  if (!shard || (!shard->backing.extent && !give_pages(store, shard)))
    return NULL;
  if (store->is_crowded)
    __atomic_store_n(&shard->backing.extent->parking, NOT_PARKED, __ATOMIC_RELAXED);
  shard->thread_pointer = arch_thread_pointer();
  shard->thread_id = process_thread_id();
  return backing_words(&shard->backing);
}

bool shards_add_at(struct counter_store *store, uint64_t *words, uintptr_t thread_pointer) {
  struct shard *shard = store->shards;
  while (shard && shard->backing.extent)
    shard = shard->next;
  if (!shard)
    shard = add_record(store);
  struct instr_extent *extent = (struct instr_extent *)words - 1;
  if (!shard || !sys_map_zeros_if_free(extent, shard_size(store)))
    return false;
  shard->backing = (struct backing){.extent = extent};
  shard->thread_pointer = thread_pointer;
  shard->thread_id = UNKNOWN_THREAD;
  struct backing fresh;
  if (find_pages(store, &fresh))
    replace_backing(store, shard, &fresh);
  return true;
}

static bool is_at(const struct shard *shard, const uint64_t *words) {
  return shard->backing.extent && backing_words(&shard->backing) == words;
}

void shards_pass_on(struct counter_store *store, const uint64_t *words, uintptr_t thread_pointer) {
  for (struct shard *shard = store->shards; shard; shard = shard->next)
    if (is_at(shard, words))
      shard->thread_pointer = thread_pointer;
}

void shards_drop(struct counter_store *store, const uint64_t *words) {
  bool can_release = store->shards && tally_open(&store->tally) == 0;
  for (struct shard *shard = store->shards; shard; shard = shard->next) {
    if (!shard->backing.extent || (words && !is_at(shard, words)))
      continue;
    if (can_release)
      release_extent(store, &shard->backing);
    drop_backing(store, &shard->backing);
    shard->thread_id = 0;
  }
}

bool shards_have_other_threads(const struct counter_store *store) {
  for (const struct shard *shard = store->shards; shard; shard = shard->next)
    if (shard->thread_pointer != arch_thread_pointer() && process_has_thread(shard->thread_id))
      return true;
  return false;
}

void shards_forget_threads(struct counter_store *store) {
  for (struct shard *shard = store->shards; shard; shard = shard->next)
    shard->thread_id = 0;
}

/* ---- Forks ---- */

/* Counts that race with the parent's are better than counts that can never be saved. */
static void share_with_parent(struct counter_store *store, struct shard *shard) {
  if (shard->backing.kind == IN_MEMORY) {
    shard_move_counts(&store->head, NULL, backing_words(&shard->backing));
    tally_note_unsaved(&store->tally, true);
    return;
  }
  if (shard->backing.kind == IN_FILE)
    shard->backing.kind = IN_PARENTS;
  tally_note_sharing(&store->tally);
}

/* Returns true if the shard has a new address. Where mremap may be forbidden, the new pages are
 * used where they are; the parent's pages then stay mapped, for a bias that is still in a register.
 */
static bool replace_parents_pages(struct counter_store *store, struct shard *shard) {
  struct backing fresh;
  bool found = find_pages_in_file(store, &fresh) == 0;
  bool is_callers = shard->thread_pointer == arch_thread_pointer();
  bool involves_spare = found && (fresh.kind == IN_SPARES || shard->backing.kind == IN_SPARES);
  if (found && is_callers &&
      (involves_spare || (sys_is_minimal() && !store->has_fixed_addresses))) {
    baseline_free(shard->backing.baseline);
    shard->backing = fresh;
    return true;
  }
  if (involves_spare) {
    drop_backing(store, &fresh);
    found = false;
  }
  if (!found || replace_backing(store, shard, &fresh))
    share_with_parent(store, shard);
  return false;
}

/* A fiber that parked the shard may go on in the child, and will then look at its header. */
static void drop_parents_pages(const struct counter_store *store, struct shard *shard) {
  struct backing *backing = &shard->backing;
  if (store->is_crowded && backing->extent && backing->kind != IN_SPARES &&
      sys_map_zeros(backing->extent, shard_size(store))) {
    shard->vacant = backing->extent;
    backing->extent = NULL;
  }
  drop_backing(store, backing);
}

bool shards_leave_parent(struct counter_store *store, bool has_biases) {
  store->period = process_random();
  store->was_rescued = false;
  tally_leave_parent(&store->tally);
  int caller = process_thread_id();
  bool caller_forked = process_caller_forked();
  bool has_moved = false;
  for (struct shard *shard = store->shards; shard; shard = shard->next) {
    if (has_biases && shard->backing.extent &&
        (!caller_forked || shard->thread_pointer == arch_thread_pointer())) {
      shard->thread_id = caller_forked ? caller : (int)this_process->self.pid;
      has_moved |= replace_parents_pages(store, shard);
    } else {
      shard->thread_id = 0;
      drop_parents_pages(store, shard);
    }
  }
  return has_moved;
}

/* ---- When the file is out of reach ---- */

void shards_set_aside_spares(struct counter_store *store) {
  store->is_confined = true;
  labels_prepare(&store->labels);
  reserve_records(store, MAX_SPARES);
  spares_set_aside(&store->spares, &store->tally);
  /* Sleepers may be unable to get pages later. */
  for (struct shard *shard = store->shards; shard; shard = shard->next)
    if (shard->vacant && process_has_thread(shard->thread_id))
      give_pages(store, shard);
  holes_fill_if_possible(store);
}

/* On a full disk the file is still whole, and a new extent of it would only fail again. */
static void recover_shard(struct counter_store *store, struct shard *shard, bool may_use_file) {
  uint64_t failed_epoch =
      shard->backing.kind == IN_SPARES ? store->spares.epoch : shard->backing.epoch;
  baseline_free(shard->backing.baseline);
  shard->backing = (struct backing){.extent = shard->backing.extent};
  struct backing fresh;
  int error = may_use_file ? tally_open(&store->tally) : -EIO;
  if (!error)
    error = store->tally.epoch == failed_epoch ? -ENOSPC : map_from_own_file(store, &fresh);
  if (!error)
    error = replace_backing(store, shard, &fresh);
  if (!error)
    return;
  report_failure(store, error);
  tally_note_unsaved(&store->tally, true);
}

void shards_recover(struct counter_store *store, const struct mapping *lost, bool may_use_file) {
  uintptr_t begin = lost->begin;
  size_t size = lost->size;
  if ((uintptr_t)store->spares.mapped == begin)
    store->spares.mapped = NULL;
  for (struct shard *shard = store->shards; shard; shard = shard->next)
    if ((uintptr_t)shard->backing.extent - begin < size && shard->backing.kind != IN_MEMORY)
      recover_shard(store, shard, may_use_file);
}

uint64_t shards_record_label(struct counter_store *store, const char *label, size_t size) {
  int error = labels_add(&store->labels, label, size) ? 0 : -ENOMEM;
  if (!error && store->tally.epoch)
    error = labels_save(store->labels, &store->tally);
  if (error && !spares_add_label(&store->spares, label, size))
    report_failure(store, error);
  return instr_name_id(label, size);
}

/* ---- Requests from the program ---- */

/* A thread's increment could undo a store of ours. So the thread counts in scratch memory while the
 * shard is restored through a second mapping. */
static int reset_backing(const struct counter_store *store, const struct backing *backing) {
  size_t size = shard_size(store);
  if (backing->kind == IN_PARENTS)
    return -EBUSY;
  if (backing->kind == IN_MEMORY)
    return sys_map_zeros(backing->extent, size) ? 0 : -ENOMEM;
  struct backing alias = {.extent = sys_alias(backing->extent, size)};
  if (!alias.extent || !sys_map_zeros(backing->extent, size)) {
    sys_unmap(alias.extent, size);
    return -ENOMEM;
  }
  baseline_restore(backing->baseline, backing_words(&alias), head_shard_words(&store->head));
  return sys_move(alias.extent, backing->extent, size);
}

int shards_reset(struct counter_store *store) {
  int error = 0;
  for (struct shard *shard = store->shards; shard && !error; shard = shard->next)
    if (shard->backing.extent)
      error = reset_backing(store, &shard->backing);
  return error;
}

/* Claims all the new extents before any is used, so that a full disk changes nothing. */
static int map_replacements(struct counter_store *store, struct tally_file *tally,
                            struct backing *fresh) {
  int error = tally_open(tally);
  size_t count = 0;
  for (struct shard *shard = store->shards; shard && !error; shard = shard->next)
    if (shard->backing.extent)
      error = map_from_file(store, tally, &fresh[count++]);
  if (!error)
    error = labels_save(store->labels, tally);
  for (size_t i = 0; i < count && error; i++) {
    if (fresh[i].extent)
      tally_release(tally, fresh[i].offset);
    drop_backing(store, &fresh[i]);
  }
  return error;
}

static int use_replacements(struct counter_store *store, struct backing *fresh) {
  bool can_release = store->tally.epoch && tally_open(&store->tally) == 0;
  int first_error = 0;
  for (struct shard *shard = store->shards; shard; shard = shard->next) {
    struct backing old = shard->backing;
    if (!old.extent)
      continue;
    /* Counts in private memory have no other place to stay. */
    if (old.kind == IN_MEMORY)
      shard_move_counts(&store->head, backing_words(fresh), backing_words(&old));
    int error = replace_backing(store, shard, fresh++);
    if (!error && can_release)
      release_extent(store, &old);
    first_error = first_error ? first_error : error;
  }
  return first_error;
}

int shards_move(struct counter_store *store, const char *folder) {
  struct {
    struct tally_file tally;
    struct backing fresh[];
  } *move;
  size_t size = sizeof *move;
  for (const struct shard *shard = store->shards; shard; shard = shard->next)
    size += sizeof(struct backing);
  move = sys_map_zeros(NULL, size);
  if (!move)
    return -ENOMEM;
  tally_init(&move->tally, &store->head, store->stem);
  bytes_copy(move->tally.folder, folder, string_length(folder) + 1);
  int error = map_replacements(store, &move->tally, move->fresh);
  if (error) {
    tally_close(&move->tally);
  } else {
    error = use_replacements(store, move->fresh);
    tally_note_unsaved(&store->tally, false);
    tally_close(&store->tally);
    bytes_copy(&store->tally, &move->tally, sizeof store->tally);
    if (store->spares.mapped) {
      store->spares.mapped = NULL;
      spares_set_aside(&store->spares, &store->tally);
    }
  }
  sys_unmap(move, size);
  return error;
}
