/* The probes that `probes=calls` leaves in a program. They are the reference that lowered counters
 * are tested against, so they are plain rather than fast. */
#include "process.h"
#include "tables.h"

#pragma GCC visibility push(default)
#include <instr/probes.h>
#pragma GCC visibility pop

/* The calling thread's copy of something in the image's words. */
static void *biased(const struct instr_pu *pu, void *address) {
  const volatile intptr_t *bias = pu->image->thread_bias();
  if (!*bias)
    __instr_attach(pu->image);
  return pointer_to((uintptr_t)address + (uintptr_t)*bias);
}

static bool check_index(int32_t index, uint32_t count) {
  static atomic_flag reported = ATOMIC_FLAG_INIT;
  if (index >= 0 && (uint32_t)index < count)
    return true;
  if (!atomic_flag_test_and_set(&reported))
    print_warning((const char *[]){"ignoring a probe whose id is out of range", NULL});
  return false;
}

static void count_slot(const struct instr_pu *pu, uint32_t slot) {
  count_add(biased(pu, &pu->slots[slot]), 1);
}

/* Counts in slot `slot` of a site that has `width` of them. Returns whether the site exists. */
static bool count_site(const struct instr_pu *pu, enum instr_probe_kind kind, int32_t id,
                       uint32_t width, uint32_t slot) {
  if (!check_index(id, pu->site_count[kind]))
    return false;
  count_slot(pu, pu->first_slot[kind] + (uint32_t)id * width + slot);
  return true;
}

static void count_condition(void *pu, enum instr_probe_kind kind, int32_t id, bool taken) {
  count_site(pu, kind, id, INSTR_CONDITION_SLOTS, taken ? INSTR_SLOT_TRUE : INSTR_SLOT_FALSE);
}

static void count_loop(void *pu, int32_t id, uint32_t slot) {
  count_site(pu, INSTR_PROBE_LOOP, id, INSTR_LOOP_SLOTS, slot);
}

static void count_call(void *pu, int32_t id, uint32_t slot) {
  count_site(pu, INSTR_PROBE_CALL, id, INSTR_CALL_SLOTS, slot);
}

static void count_case(const struct instr_pu *pu, enum instr_probe_kind kind, int32_t id,
                       int32_t index) {
  const uint32_t *bounds = kind == INSTR_PROBE_SWITCH ? pu->switch_slots : pu->compgoto_slots;
  if (check_index(id, pu->site_count[kind]) && check_index(index, bounds[id + 1] - bounds[id]))
    count_slot(pu, bounds[id] + (uint32_t)index);
}

void __profile_invoke(void *pu, int32_t id) {
  count_site(pu, INSTR_PROBE_INVOKE, id, 1, 0);
}

void __profile_branch(void *pu, int32_t id, bool taken) {
  count_condition(pu, INSTR_PROBE_BRANCH, id, taken);
}

void __profile_short_circuit(void *pu, int32_t id, bool taken) {
  count_condition(pu, INSTR_PROBE_SHORT_CIRCUIT, id, taken);
}

void __profile_loop(void *pu, int32_t id) {
  count_loop(pu, id, INSTR_SLOT_ARRIVAL);
}

void __profile_loop_iter(void *pu, int32_t id) {
  count_loop(pu, id, INSTR_SLOT_TRIP);
}

void __profile_loop_first(void *pu, int32_t id, bool first) {
  if (first)
    count_loop(pu, id, INSTR_SLOT_FIRST_TRIP);
}

void __profile_loop_exit(void *pu, int32_t id, bool first) {
  count_loop(pu, id, first ? INSTR_SLOT_ZERO : INSTR_SLOT_OUT);
}

void __profile_switch_case(void *pu, int32_t id, int32_t index) {
  count_case(pu, INSTR_PROBE_SWITCH, id, index);
}

void __profile_compgoto(void *pu, int32_t id, int32_t index, int32_t target_count) {
  count_case(pu, INSTR_PROBE_COMPGOTO, id, index >= 0 && index < target_count ? index + 1 : 0);
}

void __profile_call_entry(void *pu, int32_t id) {
  count_call(pu, id, INSTR_SLOT_ENTRY);
}

void __profile_call_exit(void *pu, int32_t id) {
  count_call(pu, id, INSTR_SLOT_EXIT);
}

void __profile_call_tail(void *pu, int32_t id) {
  count_call(pu, id, INSTR_SLOT_TAIL);
}

void __profile_icall(void *pu, int32_t id, void *target) {
  const struct instr_pu *unit = pu;
  if (count_site(unit, INSTR_PROBE_ICALL, id, 1, 0))
    __instr_count_target(biased(unit, &unit->target_tables[id]), target, unit->image);
}

void __profile_value(void *pu, int32_t id, int64_t value) {
  const struct instr_pu *unit = pu;
  if (count_site(unit, INSTR_PROBE_VALUE, id, 1, 0))
    __instr_count_value(biased(unit, &unit->value_tables[id]), (uint64_t)value);
}

void __profile_flow(void *pu, int32_t id) {
  count_site(pu, INSTR_PROBE_FLOW, id, 1, 0);
}
