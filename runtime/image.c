/* The life of an image: registration, threads, forks and unloading. */
#include "image.h"

#include "copies.h"
#include "snapshot.h"
#include "symbols.h"
#include "text.h"
#include "words.h"

#include <pthread.h>
#include <stdlib.h>

static uint64_t seal_for(const struct image *image) {
  return hash_mix(instr_name_id(INSTR_VERSION, sizeof INSTR_VERSION) + sizeof *image,
                  (uintptr_t)image);
}

bool image_is_loaded(const struct image *image) {
  return !image->retired ||
         (sys_readable(image->anchor, sizeof *image->anchor) && image->anchor->state == image);
}

/* Makes every key of every target table stale. The top bit keeps a key from being 0. */
static void change_salts(struct process *process) {
  for (struct image *image = process->images; image; image = image->next)
    if (!image->retired)
      image->anchor->target_salt = process_random(process) | UINT64_C(1) << 63;
}

void image_drain(struct image *image) {
  if (image->retired || !words_are_touched(&image->head, image->section))
    return;
  uint64_t *words = blocks_attach(image);
  if (!words)
    return;
  words_name_targets(image, image->section);
  words_move(&image->head, words, image->section);
}

/* ---- Forks ---- */

static void leave_parent(struct process *process) {
  process_settle(process);
  change_salts(process);
  for (struct image *image = process->images; image; image = image->next) {
    image->period = process_random(process);
    if (!image->retired)
      words_move(&image->head, NULL, image->section);
    tally_leave_parent(&image->tally);
    blocks_leave_parent(image, home_is_borrowed(&image->home) || image_is_loaded(image));
  }
}

uint64_t runtime_lock(struct process *process) {
  uint64_t signals = process_lock(process);
  if (process_has_forked(process))
    leave_parent(process);
  return signals;
}

static void after_fork(void) {
  /* An earlier fork handler may have run instrumented code, and so have settled the child. */
  if (this_process.self.pid != (uint64_t)SYS(getpid))
    process_break_lock(&this_process);
  process_unlock(&this_process, runtime_lock(&this_process));
}

void runtime_start(void) {
  if (!process_start())
    return;
  copies_join();
  if (pthread_atfork(NULL, NULL, after_fork) != 0)
    print_warning((const char *[]){"out of memory; forked children may lose counts", NULL});
}

EXPORT void __instr_resync(void) {
  if (!this_process.page)
    return;
  uint64_t signals = runtime_lock(&this_process);
  change_salts(&this_process);
  process_unlock(&this_process, signals);
}

/* ---- Registration ---- */

static int choose_folder(const struct process *process, const struct instr_image *anchor,
                         char *result) {
  const char *folder = process->chosen_folder;
  if (!folder[0])
    folder = secure_getenv("INSTR_FEEDBACK");
  if (!folder || !folder[0])
    folder = anchor->modules_begin->folder;
  if (!folder || !folder[0])
    folder = INSTR_DEFAULT_FOLDER;
  return absolute_path(process->start_folder, folder, result);
}

static void choose_stem(struct image *image, const struct loaded_object *object,
                        const char *prefix) {
  struct text stem = text_start(image->stem, sizeof image->stem);
  const char *name = object_name(object, image->targets.label, sizeof image->targets.label);
  /* A reader of the folder may pass over hidden files. */
  while (*prefix == '.')
    prefix++;
  while (*name == '.')
    name++;
  text_add(&stem, prefix);
  text_add(&stem, *name ? name : "program");
}

static struct image *create_image(struct process *process, const struct instr_image *anchor,
                                  const struct loaded_object *object, const char *prefix) {
  struct image *image = sys_map_zeros(NULL, sizeof *image);
  if (!image || head_create(&image->head, anchor)) {
    sys_unmap(image, sizeof *image);
    return NULL;
  }
  image->seal = seal_for(image);
  image->period = process_random(process);
  choose_stem(image, object, prefix);
  tally_init(&image->tally, process, &image->head, image->stem);
  if (choose_folder(process, anchor, image->tally.folder)) {
    process_warn(process, image->tally.folder, -ENAMETOOLONG);
    image->tally.folder[0] = '\0';
  }
  return image;
}

static void destroy_image(struct image *image) {
  tally_close(&image->tally);
  head_destroy(&image->head);
  sys_unmap(image, sizeof *image);
}

static bool can_replace(const struct image *old, const struct image *fresh) {
  return old->retired && old->head.header->build == fresh->head.header->build &&
         string_equal(old->tally.folder, fresh->tally.folder) && !image_is_loaded(old);
}

static struct image *find_retired(const struct process *process, const struct image *fresh) {
  struct image *image = process->images;
  while (image && !can_replace(image, fresh))
    image = image->next;
  return image;
}

/* A library with a static runtime takes the list of images with it when it is closed. Its state
 * lives on, and its blocks in the file say where. */
static struct image *find_orphan(struct image *fresh) {
  if (tally_open(&fresh->tally))
    return NULL;
  uint64_t offset = head_size(&fresh->head);
  for (struct image *old; (old = tally_next_own(&fresh->tally, &offset));)
    if (sys_readable(old, offsetof(struct image, targets)) && old->seal == seal_for(old) &&
        old->holds_runtime && can_replace(old, fresh))
      return old;
  return NULL;
}

static void bind_image(struct image *image, struct process *process, struct instr_image *anchor,
                       const struct loaded_object *object) {
  image->process = process;
  image->tally.process = process;
  image->anchor = anchor;
  image->section = head_first_word(anchor);
  image->begin = object->begin;
  image->end = object->end;
  image->holds_runtime = object_holds(object, process);
  image->retired = false;
}

static void list_image(struct process *process, struct image *image) {
  image->next = process->images;
  atomic_signal_fence(memory_order_release);
  process->images = image;
}

static struct image *add_image(struct process *process, struct instr_image *anchor) {
  struct loaded_object object;
  object_find(anchor, &object);
  struct image *image = create_image(process, anchor, &object, "");
  if (!image)
    return NULL;
  struct image *listed = find_retired(process, image);
  struct image *old = listed;
  if (!old && object.path[0] && object_holds(&object, process))
    old = find_orphan(image);
  if (old) {
    destroy_image(image);
    image = old;
  }
  bind_image(image, process, anchor, &object);
  if (!listed)
    list_image(process, image);
  return image;
}

bool image_register_arena(struct instr_image *anchor, const char *file_prefix) {
  const struct loaded_object nowhere = {.path = ""};
  struct process *process = &this_process;
  struct image *image = create_image(process, anchor, &nowhere, file_prefix);
  if (!image)
    return false;
  bind_image(image, process, anchor, &nowhere);
  image->is_arena = true;
  anchor->state = image;
  list_image(process, image);
  change_salts(process);
  blocks_attach(image);
  return true;
}

static intptr_t attach(struct image *image) {
  uint64_t *words = blocks_attach(image);
  return words ? (intptr_t)((uintptr_t)words - (uintptr_t)image->section) : 0;
}

/* A descriptor's second word is the offset if that is the same in every thread. */
static bool is_static(intptr_t offset, const intptr_t *descriptor) {
  return (intptr_t)descriptor == offset || descriptor[1] == offset;
}

EXPORT void __instr_register_image(struct instr_image *image, intptr_t own_offset,
                                   const intptr_t *descriptor) {
  if (image->state || image->modules_begin == image->modules_end)
    return;
  int saved_errno = errno;
  struct process *process = &this_process;
  runtime_start();
  uint64_t signals = runtime_lock(process);
  struct image *state = add_image(process, image);
  if (state) {
    home_find(state, is_static(own_offset, descriptor) ? own_offset : 0);
    home_store(&state->home, attach(state));
    if (state->home.kind != HOME_NONE)
      image->bias_offset = state->home.offset;
    image_drain(state);
    change_salts(process);
    atomic_thread_fence(memory_order_release);
    image->state = state;
  } else {
    print_warning((const char *[]){"out of memory; counts will be lost", NULL});
  }
  process_unlock(process, signals);
  errno = saved_errno;
}

EXPORT void __instr_attach(struct instr_image *image) {
  struct image *state = image->state;
  if (!state || (!state->is_arena && state->home.kind == HOME_NONE))
    return;
  /* Finding a library's thread-local variable can call the program's malloc. */
  intptr_t *arena_bias = state->is_arena ? image->thread_bias() : NULL;
  uint64_t signals = runtime_lock(state->process);
  if (arena_bias)
    *arena_bias = attach(state);
  else
    home_store(&state->home, attach(state));
  process_unlock(state->process, signals);
}

/* A block holds the stamps of earlier runs too, and new ones must follow those. Threads that race
 * for a number were too close to tell apart. */
EXPORT void __instr_enter(uint64_t *stamp, struct instr_image *image) {
  struct image *state = image->state;
  if (!state)
    return;
  const volatile intptr_t *bias = image->thread_bias();
  if (!*bias)
    __instr_attach(image);
  uint64_t *own = pointer_to((uintptr_t)stamp + (uintptr_t)*bias);
  if (own == stamp || *own)
    return;
  struct instr_extent *block =
      pointer_to((uintptr_t)state->section + (uintptr_t)*bias - sizeof *block);
  uint64_t latest = atomic_load_explicit(&state->latest_stamp, memory_order_relaxed);
  *own = block->used = (latest > block->used ? latest : block->used) + 1;
  atomic_store_explicit(&state->latest_stamp, (uint32_t)*own, memory_order_relaxed);
}

EXPORT void __instr_unregister(struct instr_image *image) {
  struct image *state = image->state;
  if (!state || state->retired)
    return;
  uint64_t signals = runtime_lock(state->process);
  image_drain(state);
  head_complete(&state->head);
  snapshot_rescue(state);
  change_salts(state->process);
  state->retired = true;
  process_unlock(state->process, signals);
}
