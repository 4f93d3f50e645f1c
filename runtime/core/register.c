#include "core/register.h"

#include "core/call_targets.h"
#include "core/fork.h"
#include "core/lanes.h"
#include "core/sigbus.h"
#include "core/start.h"
#include "core/tls_slot.h"
#include "os/strings.h"
#include "os/symbols.h"
#include "storage/profile_file.h"
#include "storage/shard_arithmetic.h"
#include "storage/snapshot.h"

/* ---- Threads ---- */

/* Returns the calling thread's bias, or 0 if it can have no shard. */
static intptr_t attach(struct image *image) {
  intptr_t bias =
      image->slot.is_shared ? lanes_attach() : image_bias(image, shards_attach(&image->store));
  if (!bias || (image->slot.kind == SLOT_NONE && !image_is_arena(image))) {
    /* The thread counts in the image's own section, as others may, until that is drained. */
    tally_note_sharing(&image->store.tally);
    tally_note_unsaved(&image->store.tally, true);
  }
  return bias;
}

void image_drain(struct image *image) {
  if (image->retired || !shard_has_counts(&image->store.head, image->section))
    return;
  uint64_t *words = shards_find_own(&image->store);
  if (!words && attach(image))
    words = shards_find_own(&image->store);
  if (!words)
    return;
  targets_name_early_calls(image);
  shard_move_counts(&image->store.head, words, image->section);
}

EXPORT void __instr_attach(struct instr_image *image) {
  struct image *state = image_of(image);
  if (!state || (!image_is_arena(state) && state->slot.kind == SLOT_NONE) ||
      process_is_locked_by_caller())
    return;
  /* Finding a library's thread-local variable can call the program's malloc. */
  intptr_t *arena_bias = image_is_arena(state) ? image->thread_bias() : NULL;
  /* glibc has made both calls in starting this thread. */
  if (!image_is_arena(state)) {
    sigbus_allow_actions();
    sigbus_allow_masks();
  }
  uint64_t signals = runtime_lock();
  if (arena_bias)
    *arena_bias = attach(state);
  else
    tls_slot_store(&state->slot, attach(state));
  process_unlock(sigbus_edit_inherited_mask(signals));
}

/* A stamp is the position of a function in the order of first runs. A shard also holds the stamps
 * of earlier runs, and new ones must come after those. Two threads may take the same number, but
 * then their calls were too close in time to order. */
EXPORT void __instr_enter(uint64_t *stamp, struct instr_image *image) {
  struct image *state = image_of(image);
  if (!state)
    return;
  const volatile intptr_t *bias = image->thread_bias();
  if (!*bias)
    __instr_attach(image);
  uint64_t *own = pointer_to((uintptr_t)stamp + (uintptr_t)*bias);
  if (own == stamp || *own)
    return;
  struct instr_extent *shard = image_shard(state, *bias);
  uint64_t latest = atomic_load_explicit(&state->latest_stamp, memory_order_relaxed);
  *own = shard->used = (latest > shard->used ? latest : shard->used) + 1;
  atomic_store_explicit(&state->latest_stamp, (uint32_t)*own, memory_order_relaxed);
}

/* ---- Loading and unloading ---- */

static void choose_stem(struct image *image, const struct loaded_object *object,
                        const char *prefix) {
  struct text stem = text_start(image->store.stem, sizeof image->store.stem);
  const char *name = object_name(object, image->targets.label, sizeof image->targets.label);
  name = skip_dots(name);
  text_add(&stem, skip_dots(prefix));
  text_add(&stem, *name ? name : "program");
}

static struct image *create_image(const struct instr_image *anchor,
                                  const struct loaded_object *object, const char *prefix) {
  struct image *image = sys_map_zeros(NULL, sizeof *image);
  if (!image || head_create(&image->store.head, anchor)) {
    sys_unmap(image, sizeof *image);
    return NULL;
  }
  struct counter_store *store = &image->store;
  store->period = process_random();
  choose_stem(image, object, prefix);
  tally_init(&store->tally, &store->head, store->stem);
  const char *compiled_in = anchor->modules_begin->folder;
  profile_file_pattern(compiled_in, store->tally.pattern);
  if (process_choose_folder(profile_file_folder(compiled_in), store->tally.folder)) {
    process_warn(store->tally.folder, -ENAMETOOLONG);
    store->tally.folder[0] = '\0';
  }
  return image;
}

static void destroy_image(struct image *image) {
  tally_close(&image->store.tally);
  head_destroy(&image->store.head);
  sys_unmap(image, sizeof *image);
}

static bool can_replace(const struct image *old, const struct image *fresh) {
  return old->retired && old->store.head.header->build == fresh->store.head.header->build &&
         string_equal(old->store.tally.folder, fresh->store.tally.folder) && !image_is_loaded(old);
}

static struct image *find_retired(const struct image *fresh) {
  struct image *image = this_process->images;
  while (image && !can_replace(image, fresh))
    image = image->next;
  return image;
}

static uint64_t seal_for(const struct process *process) {
  return hash_mix(runtime_version(), (uintptr_t)process);
}

/* When the last library with a copy of the runtime is closed, nothing points to the process's state
 * any more. But the extents that the process owns in the library's file say where it is. */
static void resume_earlier_state(const struct instr_image *anchor,
                                 const struct loaded_object *object) {
  uint64_t signals = sys_block_signals();
  struct image *image = create_image(anchor, object, "");
  struct process *found = NULL;
  if (image && tally_open(&image->store.tally) == 0) {
    uint64_t offset = head_size(&image->store.head);
    do
      found = tally_next_own(&image->store.tally, &offset);
    while (found && !(sys_readable(found, offsetof(struct process, start_folder)) &&
                      found->seal == seal_for(found)));
  }
  if (image)
    destroy_image(image);
  if (found)
    runtime_resume(found);
  sys_restore_signals(signals);
}

static void bind_image(struct image *image, struct instr_image *anchor,
                       const struct loaded_object *object) {
  image->anchor = anchor;
  image->section = head_first_word(anchor);
  image->store.head.modules = anchor->modules_begin;
  image->begin = object->begin;
  image->end = object->end;
  image->retired = false;
}

static void list_image(struct image *image) {
  image->next = this_process->images;
  atomic_signal_fence(memory_order_release);
  this_process->images = image;
  this_process->seal = seal_for(this_process);
}

static struct image *add_image(struct instr_image *anchor, const struct loaded_object *object) {
  struct image *fresh = create_image(anchor, object, "");
  struct image *old = fresh ? find_retired(fresh) : NULL;
  if (old) {
    destroy_image(fresh);
    bind_image(old, anchor, object);
    return old;
  }
  if (fresh) {
    bind_image(fresh, anchor, object);
    list_image(fresh);
  }
  return fresh;
}

bool image_register_arena(struct instr_image *anchor, const char *file_prefix,
                          target_observer *note_target) {
  const struct loaded_object nowhere = {.path = ""};
  struct image *image = create_image(anchor, &nowhere, file_prefix);
  if (!image)
    return false;
  bind_image(image, anchor, &nowhere);
  image->note_target = note_target;
  anchor->state = image;
  list_image(image);
  change_target_salts();
  shards_attach(&image->store);
  return true;
}

/* Whether a variable is in static TLS. For such a variable, the second word of its TLS descriptor
 * is its offset from the thread pointer. An executable passes the offset in place of a descriptor.
 */
static bool is_static(intptr_t offset, const intptr_t *descriptor) {
  return (intptr_t)descriptor == offset || descriptor[1] == offset;
}

EXPORT void __instr_register_image(struct instr_image *image, intptr_t own_offset,
                                   const intptr_t *descriptor) {
  if (image->state || image->modules_begin == image->modules_end)
    return;
  int saved_errno = errno;
  struct loaded_object object;
  object_find(image, &object);
  bool starts_runtime = !this_process;
  runtime_start();
  if (starts_runtime && runtime_can_be_unloaded() && !this_process->images)
    resume_earlier_state(image, &object);
  uint64_t signals = runtime_lock();
  struct image *state = add_image(image, &object);
  if (state) {
    tls_slot_find(state, is_static(own_offset, descriptor) ? own_offset : 0);
    tls_slot_store(&state->slot, attach(state));
    image->bias_offset = tls_slot_offset(state);
    shard_prefault(&state->store.head, state->section);
    image_drain(state);
    change_target_salts();
    atomic_thread_fence(memory_order_release);
    image->state = state;
  } else {
    print_warning((const char *[]){"out of memory; counts will be lost", NULL});
  }
  process_unlock(sigbus_edit_inherited_mask(signals));
  errno = saved_errno;
}

/* This normally makes no system call: by now the program may live under a seccomp filter that the
 * runtime was not told of. */
EXPORT void __instr_unregister(struct instr_image *image) {
  struct image *state = image_of(image);
  if (!state || state->retired)
    return;
  struct counter_store *store = &state->store;
  uint64_t signals = process_lock_quietly();
  if (process_has_forked()) {
    /* The fork went unnoticed, so this child has been counting in its parent's shard. */
    tally_note_sharing(&store->tally);
  } else if (snapshot_is_needed(store) || shard_has_counts(&store->head, state->section)) {
    signals = sys_block_signals();
    image_drain(state);
    snapshot_rescue(store);
  } else {
    tally_note_unsaved(&store->tally, false);
  }
  head_leave_image(&store->head);
  change_target_salts();
  state->retired = true;
  process_unlock(signals);
}
