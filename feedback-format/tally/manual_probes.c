#include "tally/manual_probes.h"

#include "model/open64_tables.h"
#include "support/checksum.h"
#include "support/count.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char malformed[] = "a probe's declaration is malformed";

typedef struct {
  fb_identity function;
  uint64_t address;
  uint32_t size;
} declared_pu;

typedef struct {
  fb_foreign foreign;
  const fb_build_module *module;
  fb_buffer pus; /* Pointers to the PUs, in the order of their first declaration. */
  fb_set pus_by_key;
  fb_set pus_by_address;
  /* How many more counters may be used. Without this limit, tables that shared counters could claim
   * unbounded memory. */
  uint64_t unspent_counters;
  uint64_t unspent_tables;

  /* The unread part of the current declaration. */
  const char *next;
  uint64_t counter;
  fb_problem problem;
} reader;

static void refuse(reader *in, fb_problem problem) {
  if (!in->problem)
    in->problem = problem;
}

static uint64_t get_number(reader *in, uint64_t most) {
  if (in->problem || !isxdigit((unsigned char)*in->next)) {
    refuse(in, malformed);
    return 0;
  }
  char *end = NULL;
  uint64_t number = strtoull(in->next, &end, 16);
  if (*end != ',' || number > most) {
    refuse(in, malformed);
    return 0;
  }
  in->next = end + 1;
  return number;
}

/* Starts to read a label that begins with a mark, and returns the name that follows its numbers. */
static const char *open_label(reader *in, const char *text) {
  const char *space = strchr(text, ' ');
  in->next = text + 1;
  if (!space)
    refuse(in, malformed);
  return space ? space + 1 : "";
}

/* Reads the start of a declaration, and makes its function the current one. */
static unsigned get_kind(reader *in, const fb_label *label) {
  const char *name = open_label(in, label->name);
  unsigned kind = (unsigned)get_number(in, INSTR_DECLARE_UNIT);
  int phase = (int)get_number(in, FB_PHASES - 1);
  uint32_t checksum = (uint32_t)get_number(in, UINT32_MAX);
  if (!fb_foreign_enter(&in->foreign, label->file, name, phase, checksum))
    refuse(in, fb_no_memory);
  return kind;
}

/* ---- PUs ---- */

static uint64_t key_of(const declared_pu *own) {
  const fb_identity *function = &own->function;
  uint64_t words[] = {(uintptr_t)function->name, (uintptr_t)function->position.file,
                      function->checksum, function->flags, own->address};
  return fb_hash(words, sizeof words);
}

static declared_pu *find_pu(const reader *in, uint64_t address) {
  return fb_set_find(&in->pus_by_address, fb_hash(&address, sizeof address), NULL, NULL);
}

/* A PU is declared again when its size has changed. */
static bool note_pu(reader *in, declared_pu fresh) {
  declared_pu *own = fb_set_find(&in->pus_by_key, key_of(&fresh), NULL, NULL);
  if (own) {
    own->size = fresh.size;
    return true;
  }
  own = fb_arena_array(&in->foreign.arena, 1, sizeof *own);
  if (!own)
    return false;
  *own = fresh;
  fb_put_bytes(&in->pus, (const void *)&own, sizeof(void *));
  return !in->pus.failed && fb_set_add(&in->pus_by_key, key_of(own), own) &&
         (!own->address || find_pu(in, own->address) ||
          fb_set_add(&in->pus_by_address, fb_hash(&own->address, sizeof own->address), own));
}

static void get_pu(reader *in) {
  declared_pu fresh = {.function = in->foreign.function, .address = get_number(in, UINT64_MAX)};
  fresh.size = (uint32_t)get_number(in, UINT32_MAX);
  if (!in->problem && !note_pu(in, fresh))
    refuse(in, fb_no_memory);
}

static void describe_pus(reader *in) {
  const declared_pu *const *pus = (const declared_pu *const *)in->pus.bytes;
  for (size_t i = 0; i < in->pus.size / sizeof(void *) && !in->problem; i++) {
    in->foreign.function = pus[i]->function;
    if (!fb_foreign_pu(&in->foreign, pus[i]->address, pus[i]->size))
      refuse(in, fb_no_memory);
  }
}

/* A callee is declared only once it is called, which is too late for its caller. So a target's
 * label holds its address, which is looked up here. */
static void name_target(reader *in, fb_entry *target) {
  if (!target->name || *target->name != INSTR_ADDRESS_MARK) {
    *target = (fb_entry){0, fb_no_text, fb_no_text, 0};
    return;
  }
  const char *rest = in->next;
  const char *symbol = fb_intern(&in->foreign.store->pool, open_label(in, target->name));
  uint64_t address = get_number(in, UINT64_MAX);
  in->next = rest;
  const declared_pu *callee = find_pu(in, address);
  if (!symbol)
    refuse(in, fb_no_memory);
  else if (callee)
    *target = (fb_entry){0, callee->function.name, callee->function.position.file, target->count};
  else
    *target = (fb_entry){*symbol ? 0 : (int64_t)address, symbol, target->file, target->count};
}

/* ---- Tables ---- */

static uint64_t difference(uint64_t whole, uint64_t part) {
  return whole > part ? whole - part : 0;
}

/* Returns the next `count` counters, or NULL after a problem. */
static const uint64_t *take_counters(reader *in, uint64_t count) {
  if (count > in->module->counter_count - in->counter || count > in->unspent_counters)
    refuse(in, "a probe's counters lie outside the shard");
  if (in->problem)
    return NULL;
  in->unspent_counters -= count;
  in->counter += count;
  return in->module->offered.counters + in->counter - count;
}

static void get_cases(reader *in, unsigned kind, fb_record *record) {
  uint64_t count = get_number(in, INT32_MAX);
  const uint64_t *slots = take_counters(in, count + 1);
  fb_entry *entries = slots ? fb_foreign_entries(&in->foreign, record, count) : NULL;
  if (!entries) {
    refuse(in, fb_no_memory);
    return;
  }
  fb_foreign_counts(record)[0] = fb_clamp(slots[0]);
  for (uint64_t i = 0; i < count; i++) {
    entries[i].count = fb_clamp(slots[i + 1]);
    if (kind == INSTR_PROBE_SWITCH)
      entries[i].value = (int64_t)get_number(in, UINT64_MAX);
  }
  if (kind == INSTR_PROBE_COMPGOTO)
    record->flags |= FB_RECORD_UNLABELLED;
}

static void get_entries(reader *in, unsigned kind, uint64_t table, fb_record *record) {
  const fb_build_module *module = in->module;
  bool are_targets = kind == INSTR_PROBE_ICALL;
  table += are_targets ? module->value_table_count : 0;
  if (table >= (are_targets ? module->cell_table_count : module->value_table_count) ||
      !in->unspent_tables--) {
    refuse(in, "a probe's values lie outside the shard");
    return;
  }
  const fb_entry_list *cells = &module->offered.cell_tables[table];
  fb_entry *entries = fb_foreign_entries(&in->foreign, record, cells->count);
  if (!entries)
    refuse(in, fb_no_memory);
  for (size_t i = 0; entries && i < cells->count; i++) {
    entries[i] = cells->entries[i];
    if (are_targets)
      name_target(in, &entries[i]);
  }
}

static void set_loop(fb_record *record, const uint64_t *slots) {
  uint64_t *counts = fb_foreign_counts(record);
  counts[FB_POSITIVE] = fb_clamp(slots[INSTR_SLOT_FIRST_TRIP]);
  counts[FB_ITERATE] = fb_clamp(slots[INSTR_SLOT_TRIP]);
  counts[FB_ZERO] = difference(fb_clamp(slots[INSTR_SLOT_ARRIVAL]), counts[FB_POSITIVE]);
  counts[FB_BACK] = difference(counts[FB_ITERATE], counts[FB_POSITIVE]);
  record->flags |= FB_RECORD_UNKNOWN << FB_OUT | FB_RECORD_UNKNOWN << FB_LOOP_EXIT;
}

static void set_counts(unsigned kind, fb_record *record, const uint64_t *slots) {
  uint64_t *counts = fb_foreign_counts(record);
  if (kind == INSTR_PROBE_LOOP) {
    set_loop(record, slots);
  } else if (kind == INSTR_PROBE_SHORT_CIRCUIT) {
    counts[FB_RIGHT] = fb_clamp(slots[INSTR_SLOT_TRUE]);
    counts[FB_NEITHER] = fb_clamp(slots[INSTR_SLOT_FALSE]);
    record->flags |= FB_RECORD_UNKNOWN << FB_LEFT;
  } else {
    for (uint32_t i = 0; i < record->count_count; i++)
      counts[i] = fb_clamp(slots[i]);
  }
  if (kind == INSTR_PROBE_CALL)
    counts[FB_EXIT] += counts[FB_ASSUMED];
}

static void get_repeats(reader *in, const uint64_t *slots, uint32_t count) {
  fb_record *records = fb_foreign_table(&in->foreign, FB_REPEATS, count);
  if (!records)
    refuse(in, fb_no_memory);
  for (uint32_t i = 0; records && i < count; i++, slots += INSTR_STRIDE_SLOTS)
    fb_foreign_counts(&records[i])[0] = fb_clamp(slots[INSTR_SLOT_REPEATS]);
}

static void get_table(reader *in, unsigned kind) {
  static const fb_kind kinds[INSTR_DECLARE_UNIT] = {[INSTR_PROBE_INVOKE] = FB_INVOKE,
                                                    [INSTR_PROBE_BRANCH] = FB_BRANCH,
                                                    [INSTR_PROBE_SHORT_CIRCUIT] = FB_SHORT_CIRCUIT,
                                                    [INSTR_PROBE_LOOP] = FB_LOOP,
                                                    [INSTR_PROBE_CALL] = FB_CALL,
                                                    [INSTR_PROBE_ICALL] = FB_ICALL,
                                                    [INSTR_PROBE_VALUE] = FB_VALUE,
                                                    [INSTR_PROBE_FLOW] = FB_EDGE,
                                                    [INSTR_PROBE_SWITCH] = FB_SWITCH,
                                                    [INSTR_PROBE_COMPGOTO] = FB_COMPGOTO,
                                                    [INSTR_DECLARE_FP_BIN] = FB_FP_BIN,
                                                    [INSTR_DECLARE_STRIDE] = FB_STRIDE};
  uint64_t first_counter = in->counter = get_number(in, in->module->counter_count);
  uint64_t first_table = get_number(in, UINT32_MAX);
  uint32_t count = (uint32_t)get_number(in, in->unspent_counters);
  fb_record *records = in->problem ? NULL : fb_foreign_table(&in->foreign, kinds[kind], count);
  if (!records)
    refuse(in, fb_no_memory);
  for (uint32_t i = 0; records && i < count && !in->problem; i++) {
    uint32_t width = instr_slot_count(kind);
    const uint64_t *slots = take_counters(in, width);
    if (!width)
      get_cases(in, kind, &records[i]);
    else if (slots)
      set_counts(kind, &records[i], slots);
    if (fb_is_open(&records[i]))
      get_entries(in, kind, first_table + i, &records[i]);
  }
  if (kind == INSTR_DECLARE_STRIDE && !in->problem)
    get_repeats(in, in->module->offered.counters + first_counter, count);
}

static void get_declarations(reader *in, const fb_buffer *labels, bool of_pus) {
  const fb_label *list = (const fb_label *)labels->bytes;
  for (size_t i = 0; i < labels->size / sizeof *list && !in->problem; i++) {
    if (*list[i].name != INSTR_DECLARATION_MARK)
      continue;
    unsigned kind = get_kind(in, &list[i]);
    if (of_pus && kind == INSTR_DECLARE_UNIT)
      get_pu(in);
    else if (!of_pus && kind != INSTR_DECLARE_UNIT)
      get_table(in, kind);
  }
}

fb_problem fb_read_declared(const fb_build_module *module, const fb_buffer *labels, fb_store *store,
                            uint64_t weight) {
  reader in = {.foreign.store = store,
               .module = module,
               .unspent_counters = module->counter_count,
               .unspent_tables = module->cell_table_count};
  get_declarations(&in, labels, true);
  describe_pus(&in);
  get_declarations(&in, labels, false);
  if (!in.problem && !fb_foreign_add(&in.foreign, weight))
    in.problem = fb_no_memory;
  fb_arena_free(&in.foreign.arena);
  fb_buffer_free(&in.pus);
  fb_set_free(&in.pus_by_key);
  fb_set_free(&in.pus_by_address);
  return in.problem;
}
