/* The probes that `probes=calls` leaves in a program, or that the program calls by hand. They are
 * the reference that lowered counters are tested against, so they are plain rather than fast. */
#include "core/image.h"
#include "probes/pu_handles.h"
#include "storage/constants.h"
#include "storage/value_tables.h"

#pragma GCC visibility push(default)
#include <instr/probes.h>
#pragma GCC visibility pop

/* ---- Handles ---- */

static bool is_in_registered_image(const struct instr_pu *pu) {
  for (const struct image *image = this_process ? this_process->images : NULL; image;
       image = image->next)
    if (!image->retired && (uintptr_t)pu >= image->begin && (uintptr_t)pu < image->end &&
        pu->image == image->anchor)
      return true;
  return false;
}

static bool is_readable(const void *address, size_t size) {
  return (uintptr_t)address % sizeof(void *) == 0 && sys_readable(address, size);
}

/* Checks a handle without the list of images, for the time before an image's first constructor and
 * after its last destructor. */
static bool counts_in_own_image(const struct instr_pu *pu) {
  if (!is_readable(pu, sizeof *pu) || !is_readable(pu->image, sizeof *pu->image))
    return false;
  const struct instr_module *begin = pu->image->modules_begin;
  size_t size = (uintptr_t)pu->image->modules_end - (uintptr_t)begin;
  if (!size || size % sizeof *begin || !is_readable(begin, size))
    return false;
  for (const struct instr_module *module = begin; module < pu->image->modules_end; module++)
    if (module->words && (uintptr_t)pu->slots - (uintptr_t)module->words <
                             (uint64_t)module->counter_count * sizeof(uint64_t))
      return true;
  return false;
}

static bool is_plugins(const struct instr_pu *pu) {
  return (uintptr_t)pu % sizeof(void *) == 0 &&
         (is_in_registered_image(pu) || counts_in_own_image(pu));
}

static struct sites plugins_sites(const struct instr_pu *pu, unsigned kind) {
  struct sites sites = {.image = pu->image, .slots = pu->slots, .count = pu->site_count[kind]};
  if (kind == INSTR_PROBE_SWITCH || kind == INSTR_PROBE_COMPGOTO)
    sites.bounds = kind == INSTR_PROBE_SWITCH ? pu->switch_slots : pu->compgoto_slots;
  else
    sites.slots += pu->first_slot[kind];
  sites.tables = kind == INSTR_PROBE_ICALL ? (void *)pu->target_tables : (void *)pu->value_tables;
  return sites;
}

static bool check_index(int64_t index, uint32_t count) {
  if (index >= 0 && index < count)
    return true;
  report_bad_probe("whose id is out of range");
  return false;
}

/* Which handles a probe takes. */
enum { BY_PLUGIN = 1, BY_HAND = 2, BY_EITHER };

/* Returns whether site `id` exists. */
static bool find_sites(const void *handle, unsigned makers, unsigned kind, int64_t id,
                       struct sites *sites) {
  const struct pu *pu = pu_of(handle);
  if (pu ? !(makers & BY_HAND) : !(makers & BY_PLUGIN) || !is_plugins(handle)) {
    report_bad_probe("whose handle is not valid");
    return false;
  }
  *sites = pu ? *pu_sites(pu, kind) : plugins_sites(handle, kind);
  return check_index(id, sites->count);
}

/* ---- Counting ---- */

/* The calling thread's copy of something in the image's words. */
static void *biased(const struct sites *sites, void *address) {
  const volatile intptr_t *bias = sites->image->thread_bias();
  if (!*bias)
    __instr_attach(sites->image);
  return pointer_to((uintptr_t)address + (uintptr_t)*bias);
}

/* Counts in slot `slot` of a site. Returns the thread's slots of the site, or NULL if it is bad. */
static uint64_t *count_in(const void *pu, unsigned makers, unsigned kind, int64_t id, uint32_t slot,
                          struct sites *sites) {
  if (!find_sites(pu, makers, kind, id, sites))
    return NULL;
  uint64_t *slots = biased(sites, sites->slots + (size_t)id * instr_slot_count(kind));
  count_add(&slots[slot], 1);
  return slots;
}

static uint64_t *count_site(const void *pu, unsigned makers, unsigned kind, int64_t id,
                            uint32_t slot) {
  struct sites sites;
  return count_in(pu, makers, kind, id, slot, &sites);
}

static void count_condition(void *pu, unsigned kind, int32_t id, bool taken) {
  count_site(pu, BY_EITHER, kind, id, taken ? INSTR_SLOT_TRUE : INSTR_SLOT_FALSE);
}

static void count_case(const void *pu, unsigned kind, int32_t id, int32_t index) {
  struct sites sites;
  if (find_sites(pu, BY_EITHER, kind, id, &sites) &&
      check_index(index, sites.bounds[id + 1] - sites.bounds[id]))
    count_add(biased(&sites, sites.slots + sites.bounds[id] + index), 1);
}

static void count_value(const struct sites *sites, int64_t id, uint64_t value) {
  value_table_add(biased(sites, (struct instr_value_table *)sites->tables + id), value, 1);
}

void __profile_invoke(void *pu, int32_t id) {
  count_site(pu, BY_EITHER, INSTR_PROBE_INVOKE, id, 0);
}

void __profile_branch(void *pu, int32_t id, bool taken) {
  count_condition(pu, INSTR_PROBE_BRANCH, id, taken);
}

void __profile_short_circuit(void *pu, int32_t id, bool taken) {
  count_condition(pu, INSTR_PROBE_SHORT_CIRCUIT, id, taken);
}

/* A hand-written loop does not say which trip is its first, so the thread's shard remembers. */
void __profile_loop(void *pu, int32_t id) {
  uint64_t *slots = count_site(pu, BY_EITHER, INSTR_PROBE_LOOP, id, INSTR_SLOT_ARRIVAL);
  if (slots && pu_of(pu))
    slots[INSTR_SLOT_JUST_ARRIVED] = 1;
}

void __profile_loop_iter(void *pu, int32_t id) {
  uint64_t *slots = count_site(pu, BY_EITHER, INSTR_PROBE_LOOP, id, INSTR_SLOT_TRIP);
  if (slots && pu_of(pu) && slots[INSTR_SLOT_JUST_ARRIVED]) {
    slots[INSTR_SLOT_JUST_ARRIVED] = 0;
    count_add(&slots[INSTR_SLOT_FIRST_TRIP], 1);
  }
}

void __profile_loop_first(void *pu, int32_t id, bool first) {
  if (first)
    count_site(pu, BY_PLUGIN, INSTR_PROBE_LOOP, id, INSTR_SLOT_FIRST_TRIP);
}

void __profile_loop_exit(void *pu, int32_t id, bool first) {
  count_site(pu, BY_PLUGIN, INSTR_PROBE_LOOP, id, first ? INSTR_SLOT_ZERO : INSTR_SLOT_OUT);
}

void __profile_switch(void *pu, int32_t id, int32_t selector, int32_t case_count) {
  struct sites sites;
  if (find_sites(pu, BY_HAND, INSTR_PROBE_SWITCH, id, &sites))
    count_add(biased(&sites, sites.slots + cases_find(&sites, (uint32_t)id, selector, case_count)),
              1);
}

void __profile_switch_case(void *pu, int32_t id, int32_t index) {
  count_case(pu, INSTR_PROBE_SWITCH, id, index);
}

void __profile_compgoto(void *pu, int32_t id, int32_t index, int32_t target_count) {
  count_case(pu, INSTR_PROBE_COMPGOTO, id, index >= 0 && index < target_count ? index + 1 : 0);
}

void __profile_call_entry(void *pu, int32_t id) {
  count_site(pu, BY_EITHER, INSTR_PROBE_CALL, id, INSTR_SLOT_ENTRY);
}

void __profile_call_exit(void *pu, int32_t id) {
  count_site(pu, BY_EITHER, INSTR_PROBE_CALL, id, INSTR_SLOT_EXIT);
}

void __profile_call_tail(void *pu, int32_t id) {
  count_site(pu, BY_EITHER, INSTR_PROBE_CALL, id, INSTR_SLOT_TAIL);
}

void __profile_icall(void *pu, int32_t id, void *target) {
  struct sites sites;
  uint8_t unused_hint;
  if (count_in(pu, BY_EITHER, INSTR_PROBE_ICALL, id, 0, &sites))
    __instr_find_target(biased(&sites, (struct instr_target_table *)sites.tables + id), target,
                        &unused_hint, sites.image);
}

/* A probe that was written by hand asks for its value, so that is always recorded. */
void __profile_value(void *pu, int32_t id, int64_t value) {
  struct sites sites;
  if (count_in(pu, BY_EITHER, INSTR_PROBE_VALUE, id, 0, &sites) &&
      (pu_of(pu) || ((const struct instr_pu *)pu)->records_all_values ||
       is_public_integer((uint64_t)value)))
    count_value(&sites, id, (uint64_t)value);
}

/* Comparing bits raises no floating-point exception, whatever the operand. */
static void count_operand(uint64_t *slots, double operand, uint32_t zero_slot, uint32_t one_slot) {
  union {
    double number;
    uint64_t bits;
  } given = {operand}, one = {1.0};
  if (given.bits << 1 == 0)
    count_add(&slots[zero_slot], 1);
  if (given.bits == one.bits)
    count_add(&slots[one_slot], 1);
}

void __profile_value_fp_bin(void *pu, int32_t id, double left, double right) {
  uint64_t *slots = count_site(pu, BY_HAND, INSTR_DECLARE_FP_BIN, id, INSTR_SLOT_PRODUCTS);
  if (!slots)
    return;
  count_operand(slots, left, INSTR_SLOT_LEFT_ZERO, INSTR_SLOT_LEFT_ONE);
  count_operand(slots, right, INSTR_SLOT_RIGHT_ZERO, INSTR_SLOT_RIGHT_ONE);
}

void __profile_flow(void *pu, int32_t id) {
  count_site(pu, BY_PLUGIN, INSTR_PROBE_FLOW, id, 0);
}

/* ---- The code generator's probes ---- */

void __profile_edge(char *name, uint32_t id) {
  count_site(pu_named(name), BY_HAND, INSTR_PROBE_FLOW, id, 0);
}

void __value_profile_invoke(void *pu, uint32_t id, uint64_t value) {
  struct sites sites;
  if (count_in(pu, BY_HAND, INSTR_PROBE_VALUE, id, 0, &sites))
    count_value(&sites, id, value);
}

/* Stores a word and returns the previous one. It is kept as two halves, since a reader would take a
 * large word for damage. */
static uint64_t exchange_halves(uint64_t *halves, uint64_t word) {
  uint64_t old = halves[0] | halves[1] << 32;
  halves[0] = (uint32_t)word;
  halves[1] = word >> 32;
  return old;
}

void __stride_profile_invoke(void *pu, uint32_t id, uint64_t address) {
  struct sites sites;
  int64_t index = (int64_t)id - 1;
  uint64_t *slots = count_in(pu, BY_HAND, INSTR_DECLARE_STRIDE, index, INSTR_SLOT_ACCESSES, &sites);
  if (!slots)
    return;
  uint64_t stride = address - exchange_halves(&slots[INSTR_SLOT_LAST_ADDRESS], address);
  if (stride == exchange_halves(&slots[INSTR_SLOT_LAST_STRIDE], stride))
    count_add(&slots[INSTR_SLOT_REPEATS], 1);
  count_value(&sites, index, stride);
}
