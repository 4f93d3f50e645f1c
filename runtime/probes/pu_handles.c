/* Open64's calls that set up functions (PUs) and their tables. A probed function repeats them on
 * every entry, so each call first looks, without the lock, whether there is anything new to
 * declare. */
#include "probes/pu_handles.h"

#include "core/fork.h"
#include "core/start.h"
#include "os/strings.h"
#include "probes/probe_arenas.h"

#include <stdlib.h>

#pragma GCC visibility push(default)
#include <instr/probes.h>
#pragma GCC visibility pop

enum { MAX_PUS = 1 << 16, BUCKET_BITS = 14, CHUNK_SIZE = 1 << 16 };
enum { LAST_WHIRL_PHASE = 3, CG_PHASE = 4 };

struct pu {
  struct pu_header header;
  uintptr_t key; /* Its address, or in the CG phase the address of its name. */
  struct pu *next;
  const struct sites *_Atomic tables[INSTR_DECLARE_UNIT];
};

/* A hash table of a switch table's cases. A cell is 0, or a slot whose value is in `values`. */
struct cases {
  uint32_t mask;
  const int64_t *values;
  uint32_t cells[];
};

/* PUs lie in one array, so that a handle can be checked without being read. */
struct registry {
  _Atomic size_t count;
  struct pu *_Atomic buckets[1 << BUCKET_BITS];
  struct pu pus[MAX_PUS];
};

static struct registry *_Atomic registry;
static atomic_bool has_output;
static atomic_int whirl_phase_plus_1; /* 0 until it is fixed. */
static const struct sites no_sites;

static const char no_room[] = "for which there is no room";

/* ---- The slow path ---- */

struct visit {
  uint64_t signals;
  int saved_errno;
};

static struct visit enter(void) {
  static atomic_flag has_exit_handler = ATOMIC_FLAG_INIT;
  struct visit visit = {.saved_errno = errno};
  runtime_start();
  if (!atomic_flag_test_and_set(&has_exit_handler))
    (void)atexit(__profile_finish);
  visit.signals = runtime_lock();
  return visit;
}

static void leave(struct visit visit) {
  process_unlock(visit.signals);
  errno = visit.saved_errno;
}

/* Zeroed memory that is never freed, or NULL. */
static void *allocate(uint64_t size) {
  static char *next;
  static size_t left;
  size = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t);
  if (size > CHUNK_SIZE / 4)
    return size < PTRDIFF_MAX ? sys_map_zeros(NULL, (size_t)size) : NULL;
  if (size > left) {
    left = 0;
    next = sys_map_zeros(NULL, CHUNK_SIZE);
    if (!next)
      return NULL;
    atomic_signal_fence(memory_order_seq_cst);
    left = CHUNK_SIZE;
  }
  left -= (size_t)size;
  return next + left;
}

static const char *copy_text(const char *text, size_t length) {
  char *copy = allocate(length + 1);
  if (copy)
    bytes_copy(copy, text, length);
  return copy;
}

/* ---- The output ---- */

static target_observer note_target;

static void name_output(const char *name, bool is_unique) {
  if (atomic_load_explicit(&has_output, memory_order_acquire))
    return;
  struct visit visit = enter();
  arenas_set_output(name, is_unique, note_target);
  has_output = true;
  leave(visit);
}

static void check_phase(int given, int used) {
  static atomic_bool warned;
  if (given != used && !warned && !atomic_exchange(&warned, true))
    print_warning(
        (const char *[]){"probes were given a phase that is not theirs; counting them in phase ",
                         (char[]){(char)('0' + used), '\0'}, NULL});
}

/* Returns the phase of all probes that are not the code generator's. The first call decides it. */
static int whirl_phase(int offered) {
  int known = atomic_load_explicit(&whirl_phase_plus_1, memory_order_relaxed);
  int fresh = offered >= 0 && offered <= LAST_WHIRL_PHASE ? offered + 1 : 1;
  if (!known && atomic_compare_exchange_strong(&whirl_phase_plus_1, &known, fresh))
    known = fresh;
  return known - 1;
}

void __profile_init(char *output_name, int phase, int unique_name) {
  name_output(output_name, unique_name != 0);
  check_phase(phase, whirl_phase(phase));
}

void __profile_cg_init(char *output_name, int phase) {
  name_output(output_name, true);
  check_phase(phase, CG_PHASE);
}

void __profile_finish(void) {
  if (!has_output)
    return;
  struct visit visit = enter();
  arenas_finish();
  leave(visit);
}

/* ---- PUs ---- */

struct pu *pu_of(const void *handle) {
  struct registry *all = atomic_load_explicit(&registry, memory_order_acquire);
  if (!all)
    return NULL;
  uintptr_t offset = (uintptr_t)handle - (uintptr_t)all->pus;
  size_t index = offset / sizeof(struct pu);
  return offset % sizeof(struct pu) == 0 && index < all->count ? &all->pus[index] : NULL;
}

static struct pu *_Atomic *bucket_of(struct registry *all, uintptr_t key) {
  return &all->buckets[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BUCKET_BITS)];
}

/* Returns the next PU with a key, from the newest to the oldest. */
static struct pu *next_with_key(const struct pu *after, uintptr_t key, bool is_cg) {
  struct registry *all = atomic_load_explicit(&registry, memory_order_acquire);
  if (!all)
    return NULL;
  struct pu *pu = after ? after->next : *bucket_of(all, key);
  while (pu && (pu->key != key || (pu->header.phase == CG_PHASE) != is_cg))
    pu = pu->next;
  return pu;
}

struct pu *pu_named(const char *name) {
  return next_with_key(NULL, (uintptr_t)name, true);
}

static void note_target(const struct instr_image *arena, uintptr_t address) {
  const struct pu *pu = next_with_key(NULL, address, false);
  arenas_declare_target(arena, address, pu ? &pu->header : NULL);
}

/* What a call says about its function. `file` need not end in a NUL. */
struct request {
  uintptr_t key;
  const char *file;
  size_t file_length;
  const char *name;
  bool is_cg;
  uintptr_t address;
  uint32_t size;
  uint32_t checksum;
};

static bool has_names(const struct pu_header *pu, const struct request *wanted) {
  for (size_t i = 0; i < wanted->file_length; i++)
    if (pu->file[i] != wanted->file[i])
      return false;
  return !pu->file[wanted->file_length] && string_equal(pu->name, wanted->name);
}

/* An address does not identify a PU, since functions may be folded or unloaded. Edge probes pass
 * only the pointer to a CG name, so such a name stands for its newest PU. */
static struct pu *find_pu(const struct request *wanted) {
  struct pu *pu = next_with_key(NULL, wanted->key, wanted->is_cg);
  while (pu && !has_names(&pu->header, wanted))
    pu = wanted->is_cg ? NULL : next_with_key(pu, wanted->key, false);
  return pu;
}

static struct pu *add_pu(const struct request *wanted) {
  if (!registry)
    registry = sys_map_zeros(NULL, sizeof(struct registry));
  struct registry *all = registry;
  if (!all || all->count == MAX_PUS)
    return NULL;
  const char *file = copy_text(wanted->file, wanted->file_length);
  const char *name = copy_text(wanted->name, string_length(wanted->name));
  if (!file || !name)
    return NULL;
  struct pu *pu = &all->pus[all->count++];
  pu->header = (struct pu_header){.file = file,
                                  .name = name,
                                  .address = wanted->address,
                                  .phase = (uint32_t)(wanted->is_cg ? CG_PHASE : whirl_phase(0)),
                                  .checksum = wanted->checksum,
                                  .size = wanted->size};
  arenas_declare_pu(&pu->header);
  pu->key = wanted->key;
  pu->next = *bucket_of(all, pu->key);
  *bucket_of(all, pu->key) = pu;
  return pu;
}

static struct pu *get_pu(const struct request *wanted) {
  struct pu *pu = find_pu(wanted);
  if (pu && pu->header.size == wanted->size)
    return pu;
  name_output(NULL, false);
  struct visit visit = enter();
  pu = find_pu(wanted);
  if (!pu)
    pu = add_pu(wanted);
  else if (atomic_exchange(&pu->header.size, wanted->size) != wanted->size)
    arenas_declare_pu(&pu->header);
  leave(visit);
  if (!pu)
    report_bad_probe(no_room);
  return pu;
}

void *__profile_pu_init(char *source_file, char *pu_name, long address, int32_t pu_size,
                        int32_t checksum) {
  if (!pu_name) {
    report_bad_probe("without a function name");
    return NULL;
  }
  /* Functions without an address of their own all give 0. */
  uintptr_t key =
      address ? (uintptr_t)address : (uintptr_t)instr_name_id(pu_name, string_length(pu_name));
  const char *file = source_file ? source_file : "";
  return get_pu(&(struct request){key, file, string_length(file), pu_name, false,
                                  (uintptr_t)address, (uint32_t)pu_size, (uint32_t)checksum});
}

static struct pu *get_cg_pu(const char *full_name) {
  if (!full_name) {
    report_bad_probe("without a function name");
    return NULL;
  }
  const char *name = path_basename(full_name);
  return get_pu(
      &(struct request){.key = (uintptr_t)full_name,
                        .file = full_name,
                        .file_length = name == full_name ? 0 : (size_t)(name - full_name) - 1,
                        .name = name,
                        .is_cg = true});
}

/* ---- Switches ---- */

static uint32_t first_cell(uint32_t id, int64_t value) {
  return (uint32_t)hash_mix((uint64_t)value, id);
}

static const struct cases *index_cases(const struct table_shape *shape, const uint32_t *bounds) {
  uint64_t size = 2;
  while (size < 2 * shape->slot_count)
    size *= 2;
  struct cases *cases = allocate(sizeof *cases + size * sizeof *cases->cells);
  int64_t *values = allocate(shape->slot_count * sizeof *values);
  if (!cases || !values)
    return NULL;
  cases->mask = (uint32_t)size - 1;
  cases->values = values;
  const int64_t *given = shape->values;
  for (uint32_t id = 0; id < shape->count; id++) {
    for (uint32_t slot = bounds[id] + 1; slot < bounds[id + 1]; slot++) {
      values[slot] = *given++;
      uint32_t cell = first_cell(id, values[slot]);
      while (cases->cells[cell & cases->mask])
        cell++;
      cases->cells[cell & cases->mask] = slot;
    }
  }
  return cases;
}

/* If several cases have the same value, the last one counts. */
uint32_t cases_find(const struct sites *switches, uint32_t id, int64_t selector,
                    int32_t case_count) {
  const struct cases *cases = switches->cases;
  uint32_t first = switches->bounds[id];
  uint32_t found = first;
  for (uint32_t cell = first_cell(id, selector), slot; (slot = cases->cells[cell & cases->mask]);
       cell++)
    if (slot > found && slot < switches->bounds[id + 1] && (int32_t)(slot - first) <= case_count &&
        cases->values[slot] == selector)
      found = slot;
  return found;
}

/* ---- Tables ---- */

const struct sites *pu_sites(const struct pu *pu, unsigned kind) {
  const struct sites *sites = atomic_load_explicit(&pu->tables[kind], memory_order_acquire);
  return sites ? sites : &no_sites;
}

/* Sets `slot_count`. Returns whether the shape makes sense. */
static bool measure(struct table_shape *shape) {
  shape->slot_count = (uint64_t)shape->count * instr_slot_count(shape->kind);
  if (shape->slot_count || shape->count > INT32_MAX || !shape->targets)
    return shape->slot_count && shape->count <= INT32_MAX;
  for (uint32_t i = 0; i < shape->count; i++) {
    if (shape->targets[i] < 0)
      return false;
    shape->slot_count += UINT64_C(1) + (uint32_t)shape->targets[i];
  }
  return shape->kind != INSTR_PROBE_SWITCH || shape->values || shape->slot_count == shape->count;
}

static const struct sites *add_table(const struct pu *pu, const struct table_shape *shape) {
  struct sites *sites = allocate(sizeof *sites);
  if (!sites || !arenas_declare_table(&pu->header, shape, sites))
    return NULL;
  sites->count = shape->count;
  if (!shape->targets)
    return sites;
  uint32_t *bounds = allocate((UINT64_C(1) + shape->count) * sizeof *bounds);
  if (!bounds)
    return NULL;
  for (uint32_t i = 0; i < shape->count; i++)
    bounds[i + 1] = bounds[i] + 1 + (uint32_t)shape->targets[i];
  sites->bounds = bounds;
  if (shape->kind != INSTR_PROBE_SWITCH)
    return sites;
  sites->cases = index_cases(shape, bounds);
  return sites->cases ? sites : NULL;
}

static void init_shape(void *handle, struct table_shape shape) {
  struct pu *pu = pu_of(handle);
  if (!pu) {
    report_bad_probe("whose handle is not valid");
    return;
  }
  if (pu->tables[shape.kind] || !shape.count)
    return;
  if (!measure(&shape)) {
    report_bad_probe("whose table makes no sense");
    return;
  }
  struct visit visit = enter();
  const struct sites *sites = pu->tables[shape.kind];
  if (!sites)
    sites = add_table(pu, &shape);
  pu->tables[shape.kind] = sites ? sites : &no_sites;
  leave(visit);
  if (!sites)
    report_bad_probe(no_room);
}

static void *init_table(void *handle, unsigned kind, int64_t count) {
  init_shape(handle, (struct table_shape){.kind = kind, .count = (uint32_t)count});
  return handle;
}

void __profile_invoke_init(void *pu, int32_t count) {
  init_table(pu, INSTR_PROBE_INVOKE, count);
}

void __profile_branch_init(void *pu, int32_t count) {
  init_table(pu, INSTR_PROBE_BRANCH, count);
}

void __profile_loop_init(void *pu, int32_t count) {
  init_table(pu, INSTR_PROBE_LOOP, count);
}

void __profile_short_circuit_init(void *pu, int32_t count) {
  init_table(pu, INSTR_PROBE_SHORT_CIRCUIT, count);
}

void __profile_call_init(void *pu, int32_t count) {
  init_table(pu, INSTR_PROBE_CALL, count);
}

void __profile_icall_init(void *pu, int32_t count) {
  init_table(pu, INSTR_PROBE_ICALL, count);
}

void __profile_value_init(void *pu, int32_t count) {
  init_table(pu, INSTR_PROBE_VALUE, count);
}

void __profile_value_fp_bin_init(void *pu, int32_t count) {
  init_table(pu, INSTR_DECLARE_FP_BIN, count);
}

void __profile_switch_init(void *pu, int32_t count, int32_t *cases_per_site, int32_t total_cases,
                           int64_t *case_values) {
  (void)total_cases;
  init_shape(pu, (struct table_shape){INSTR_PROBE_SWITCH, (uint32_t)count, 0, cases_per_site,
                                      case_values});
}

void __profile_compgoto_init(void *pu, int32_t count, int32_t *targets_per_site) {
  init_shape(
      pu, (struct table_shape){INSTR_PROBE_COMPGOTO, (uint32_t)count, 0, targets_per_site, NULL});
}

char *__profile_cg_pu_init(char *name, int32_t edge_count) {
  init_table(get_cg_pu(name), INSTR_PROBE_FLOW, edge_count);
  return name;
}

void *__value_profile_pu_init(char *output_name, char *name, int phase, uint32_t count) {
  __profile_cg_init(output_name, phase);
  return init_table(get_cg_pu(name), INSTR_PROBE_VALUE, count);
}

void *__stride_profile_pu_init(char *output_name, char *name, int phase, uint32_t count) {
  __profile_cg_init(output_name, phase);
  return init_table(get_cg_pu(name), INSTR_DECLARE_STRIDE, count);
}
