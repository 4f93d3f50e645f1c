#include "probes/probe_arenas.h"

#include "core/register.h"
#include "os/strings.h"
#include "os/tls_pool.h"
#include "storage/snapshot.h"

/* Each arena is four times as large as the one before, so a program has few. */
enum { ARENAS = ARENA_BIASES, FIRST_COUNTERS = 2048, FIRST_TABLES = 32 };

/* A file has room for more labels than this, but PUs and targets need some too. */
enum { MOST_DECLARED_TABLES = 80000 };

enum { COUNTERS, VALUE_TABLES, TARGET_TABLES, DECLARED_TABLES, RESOURCES };

enum { TARGET_FILTER_SIZE = 1 << 15 };

struct arena {
  struct instr_image anchor; /* Comes first, so that its address is the arena's. */
  struct instr_module module;
  /* How much of each resource is taken. It is in memory that is shared with forked relatives: they
   * write to the same file, so no two may take the same word. */
  _Atomic uint32_t *used;
  bool may_call[TARGET_FILTER_SIZE]; /* A filter of the targets that its sites have called. */
  _Alignas(64) uint64_t words[];
};

struct output {
  char folder[PATH_MAX];
  char prefix[STEM_SIZE / 2]; /* Of the files' names. */
  target_observer *note_target;
};

static struct arena *arenas[ARENAS];
static struct output *output;

static struct counter_store *store_of(const struct arena *arena) {
  return &((struct image *)arena->anchor.state)->store;
}

#define DEFINE_BIAS(level)                                                                         \
  static intptr_t *bias_##level(void) {                                                            \
    return tls_pool_arena_bias(level);                                                             \
  }
DEFINE_BIAS(0)
DEFINE_BIAS(1)
DEFINE_BIAS(2)
DEFINE_BIAS(3)
DEFINE_BIAS(4)
DEFINE_BIAS(5)
DEFINE_BIAS(6)
DEFINE_BIAS(7)

static intptr_t *(*const bias_finders[ARENAS])(void) = {bias_0, bias_1, bias_2, bias_3,
                                                        bias_4, bias_5, bias_6, bias_7};

/* ---- The output's name ---- */

static bool names_folder(const char *path, bool is_unique) {
  struct stat status;
  if (!*path_basename(path))
    return true;
  return sys_stat(AT_FDCWD, path, &status) == 0 ? S_ISDIR(status.st_mode) : !is_unique;
}

void arenas_set_output(const char *name, bool is_unique, target_observer *note_target) {
  struct output *fresh = output ? NULL : sys_map_zeros(NULL, sizeof *fresh);
  if (!fresh)
    return;
  if (name && *name && absolute_path(NULL, name, fresh->folder) == 0 &&
      !names_folder(fresh->folder, is_unique)) {
    char *base = (char *)path_basename(fresh->folder);
    struct text prefix = text_start(fresh->prefix, sizeof fresh->prefix);
    text_add(&prefix, base);
    text_add(&prefix, ".");
    *base = '\0';
  }
  fresh->note_target = note_target;
  output = fresh;
}

/* ---- Labels ---- */

/* Starts a declaration that will have `number_count` more numbers. Its `bytes` may be NULL. */
static struct text start_label(const struct pu_header *pu, unsigned kind, size_t number_count) {
  size_t size =
      string_length(pu->name) + string_length(pu->file) + (number_count + 4) * LABEL_NUMBER_SIZE;
  char *bytes = sys_map_zeros(NULL, size);
  if (!bytes)
    return (struct text){0};
  struct text text = text_start(bytes, size);
  text_add_bytes(&text, &(char){INSTR_DECLARATION_MARK}, 1);
  label_add_number(&text, kind);
  label_add_number(&text, pu->phase);
  label_add_number(&text, pu->checksum);
  return text;
}

static void finish_label(struct text *text, const struct pu_header *pu, struct arena *arena) {
  text_add(text, " ");
  text_add_bytes(text, pu->name, string_length(pu->name) + 1);
  text_add(text, pu->file);
  shards_record_label(store_of(arena), text->bytes, text->size + 1);
  sys_unmap(text->bytes, text->capacity);
}

static void label_pu(const struct pu_header *pu, struct arena *arena) {
  struct text text = start_label(pu, INSTR_DECLARE_UNIT, 2);
  if (!text.bytes)
    return;
  label_add_number(&text, pu->address);
  label_add_number(&text, pu->size);
  finish_label(&text, pu, arena);
}

static bool label_table(const struct pu_header *pu, const struct table_shape *shape,
                        const uint32_t first[RESOURCES], struct arena *arena) {
  struct text text =
      start_label(pu, shape->kind, 3 + (shape->targets ? (size_t)shape->slot_count : 0));
  if (!text.bytes)
    return false;
  label_add_number(&text, first[COUNTERS]);
  label_add_number(&text, first[shape->kind == INSTR_PROBE_ICALL ? TARGET_TABLES : VALUE_TABLES]);
  label_add_number(&text, shape->count);
  const int64_t *value = shape->values;
  for (uint32_t i = 0; shape->targets && i < shape->count; i++) {
    label_add_number(&text, (uint32_t)shape->targets[i]);
    for (int32_t j = 0; value && j < shape->targets[i]; j++)
      label_add_number(&text, (uint64_t)*value++);
  }
  finish_label(&text, pu, arena);
  return true;
}

/* ---- Arenas ---- */

static uint32_t capacity(unsigned level, unsigned resource) {
  if (resource == DECLARED_TABLES)
    return MOST_DECLARED_TABLES;
  return (uint32_t)(resource == COUNTERS ? FIRST_COUNTERS : FIRST_TABLES) << 2 * level;
}

/* Words are handed out in the order that the program asks, which may differ between runs. So the
 * module's hash is random, and each run has files of its own. */
static struct arena *create_arena(unsigned level) {
  uint32_t tables = capacity(level, VALUE_TABLES);
  size_t size = sizeof(struct arena) + capacity(level, COUNTERS) * sizeof(uint64_t) +
                tables * (sizeof(struct instr_value_table) + sizeof(struct instr_target_table));
  struct arena *arena = output ? sys_map_zeros(NULL, size) : NULL;
  void *shared = NULL;
  if (arena &&
      sys_map_file(-1, 0, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, &shared) == 0) {
    arena->used = shared;
    arena->module = (struct instr_module){.table_hash = process_random(),
                                          .words = arena->words,
                                          .folder = output->folder,
                                          .counter_count = capacity(level, COUNTERS),
                                          .value_table_count = tables,
                                          .target_table_count = tables};
    arena->anchor = (struct instr_image){.modules_begin = &arena->module,
                                         .modules_end = &arena->module + 1,
                                         .thread_bias = bias_finders[level]};
    if (image_register_arena(&arena->anchor, output->prefix, output->note_target)) {
      atomic_signal_fence(memory_order_release);
      return arenas[level] = arena;
    }
  }
  sys_unmap(shared, PAGE);
  sys_unmap(arena, size);
  return NULL;
}

static bool has_room(unsigned level, const uint64_t wanted[RESOURCES]) {
  for (unsigned i = 0; i < RESOURCES; i++)
    if (wanted[i] + (arenas[level] ? arenas[level]->used[i] : 0) > capacity(level, i))
      return false;
  return true;
}

/* Fails if a forked relative has taken the room first. The resources that were taken by then stay
 * unused. */
static bool take_room(unsigned level, const uint64_t wanted[RESOURCES], uint32_t first[RESOURCES]) {
  for (unsigned i = 0; i < RESOURCES; i++) {
    _Atomic uint32_t *used = &arenas[level]->used[i];
    first[i] = *used;
    do {
      if (first[i] + wanted[i] > capacity(level, i))
        return false;
    } while (!atomic_compare_exchange_weak(used, &first[i], first[i] + (uint32_t)wanted[i]));
  }
  return true;
}

static struct arena *find_room(const uint64_t wanted[RESOURCES], uint32_t first[RESOURCES]) {
  for (unsigned level = 0; level < ARENAS; level++) {
    if (!has_room(level, wanted))
      continue;
    if (!arenas[level] && !create_arena(level))
      return NULL;
    if (take_room(level, wanted, first))
      return arenas[level];
  }
  return NULL;
}

static bool *may_call(struct arena *arena, uintptr_t address) {
  return &arena->may_call[hash_mix(address, 0) % TARGET_FILTER_SIZE];
}

/* The first arena's file names every PU. The others name only the PUs that their sites have called.
 */
void arenas_declare_pu(const struct pu_header *pu) {
  if (!arenas[0])
    create_arena(0);
  for (unsigned level = 0; level < ARENAS; level++)
    if (arenas[level] && (level == 0 || *may_call(arenas[level], pu->address)))
      label_pu(pu, arenas[level]);
}

void arenas_declare_target(const struct instr_image *arena, uintptr_t address,
                           const struct pu_header *pu) {
  struct arena *own = (struct arena *)arena;
  *may_call(own, address) = true;
  if (pu)
    label_pu(pu, own);
}

bool arenas_declare_table(const struct pu_header *pu, const struct table_shape *shape,
                          struct sites *sites) {
  bool has_targets = shape->kind == INSTR_PROBE_ICALL;
  bool has_values = shape->kind == INSTR_PROBE_VALUE || shape->kind == INSTR_DECLARE_STRIDE;
  uint64_t wanted[RESOURCES] = {shape->slot_count, has_values ? shape->count : 0,
                                has_targets ? shape->count : 0, 1};
  uint32_t first[RESOURCES];
  struct arena *arena = find_room(wanted, first);
  if (!arena || !label_table(pu, shape, first, arena))
    return false;
  struct instr_value_table *values =
      (struct instr_value_table *)(arena->words + arena->module.counter_count);
  struct instr_target_table *targets =
      (struct instr_target_table *)(values + arena->module.value_table_count);
  sites->image = &arena->anchor;
  sites->slots = arena->words + first[COUNTERS];
  sites->tables = has_targets ? (void *)(targets + first[TARGET_TABLES])
                              : (void *)(values + first[VALUE_TABLES]);
  return true;
}

void arenas_finish(void) {
  for (unsigned level = 0; level < ARENAS; level++) {
    if (!arenas[level])
      continue;
    image_drain(arenas[level]->anchor.state);
    snapshot_rescue(store_of(arenas[level]));
  }
}
