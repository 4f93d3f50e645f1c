#include "open64/import.h"

#include "model/open64_tables.h"
#include "open64/file.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  fb_foreign foreign;
  Fb_File_Info file;
  fb_identity *functions; /* One per PU. */
} importer;

/* Converts an FB_FREQ to a count. If it holds none, this sets `unknown_flag` in the record. */
static uint64_t count_of(FB_FREQ freq, fb_record *record, uint32_t unknown_flag) {
  if (freq._type < FB_FREQ_TYPE_GUESS) {
    record->flags |= unknown_flag;
    return 0;
  }
  if (freq._type == FB_FREQ_TYPE_GUESS)
    record->flags |= FB_RECORD_ESTIMATED;
  return freq._value >= 0x1p64 ? UINT64_MAX : (uint64_t)(freq._value + 0.5);
}

static void set_count(fb_record *record, unsigned index, FB_FREQ freq) {
  fb_foreign_counts(record)[index] = count_of(freq, record, (uint32_t)FB_RECORD_UNKNOWN << index);
}

static bool import_targets(importer *in, const FB_Info_Switch *site, fb_record *record) {
  fb_entry *entries = fb_foreign_entries(&in->foreign, record, site->size - 1);
  record->flags |= FB_RECORD_UNLABELLED;
  set_count(record, 0, site->freq_targets[0]);
  for (size_t i = 1; entries && i < site->size; i++)
    entries[i - 1].count = count_of(site->freq_targets[i], record, FB_RECORD_UNKNOWN_ENTRIES);
  return entries != NULL;
}

static bool import_value(importer *in, const FB_Info_Value *value, fb_record *record) {
  fb_entry *entries = fb_foreign_entries(&in->foreign, record, (size_t)value->num_values);
  set_count(record, 0, value->exe_counter);
  for (int64_t i = 0; entries && i < value->num_values; i++) {
    entries[i].value = value->value[i];
    entries[i].count = count_of(value->freq[i], record, 0);
  }
  return entries != NULL;
}

static bool import_tnv(importer *in, const FB_TNV *tnv, fb_kind kind, fb_record *record) {
  fb_entry *entries = fb_foreign_entries(&in->foreign, record, FB_TNV_SIZE);
  fb_foreign_counts(record)[0] = tnv->_exec_counter;
  for (size_t i = 0; entries && i < FB_TNV_SIZE; i++) {
    entries[i].value = (int64_t)tnv->_values[i];
    entries[i].count = tnv->_counters[i];
    const open64_pu *target = kind == FB_ICALL ? fb_open64_at(&in->file, tnv->_values[i]) : NULL;
    if (target) {
      const fb_identity *function = &in->functions[target - in->file.pus];
      entries[i] = (fb_entry){0, function->name, function->position.file, entries[i].count};
    }
  }
  return entries != NULL;
}

static bool import_record(importer *in, const open64_form *form, const void *from,
                          fb_record *record) {
  if (form->sort == OPEN64_TARGETS)
    return import_targets(in, from, record);
  if (form->sort == OPEN64_VALUE_INFO)
    return import_value(in, from, record);
  if (form->sort == OPEN64_TNV)
    return import_tnv(in, from, form->kind, record);
  for (size_t i = 0; i < form->freq_count; i++)
    set_count(record, form->counts[i], ((const FB_FREQ *)from)[i]);
  return true;
}

static bool import_repeats(importer *in, const open64_pu *pu) {
  fb_record *records = fb_foreign_table(&in->foreign, FB_REPEATS, pu->lengths[OPEN64_STRIDE]);
  for (uint32_t id = 0; records && id < pu->lengths[OPEN64_STRIDE]; id++)
    fb_foreign_counts(&records[id])[0] =
        ((const FB_TNV *)fb_open64_record(pu, OPEN64_STRIDE, id))->_zero_std_counter;
  return records != NULL;
}

static bool import_table(importer *in, const open64_pu *pu, open64_table table) {
  const open64_form *form = &fb_open64_forms[table];
  fb_record *records = fb_foreign_table(&in->foreign, form->kind, pu->lengths[table]);
  for (uint32_t id = 0; records && id < pu->lengths[table]; id++)
    if (!import_record(in, form, fb_open64_record(pu, table, id), &records[id]))
      return false;
  return records && (table != OPEN64_STRIDE || import_repeats(in, pu));
}

static bool identify(importer *in, const open64_pu *pu) {
  const char *name = fb_open64_function_name(pu->name);
  size_t length = name == pu->name ? 0 : (size_t)(name - pu->name) - 1;
  char *source = fb_arena_array(&in->foreign.arena, length + 1, 1);
  if (!source)
    return false;
  memcpy(source, pu->name, length);
  const Pu_Hdr *header = pu->header;
  if (!fb_foreign_enter(&in->foreign, source, name, in->file.header.phase_num,
                        (uint32_t)header->pu_checksum))
    return false;
  in->functions[pu - in->file.pus] = in->foreign.function;
  return fb_foreign_pu(&in->foreign, header->runtime_fun_address,
                       fb_open64_is_cg(&in->file) ? 0 : (uint32_t)header->pu_size);
}

static bool import_file(importer *in) {
  uint32_t count = in->file.header.fb_pu_hdr_num;
  in->functions = fb_arena_array(&in->foreign.arena, count, sizeof *in->functions);
  if (!in->functions)
    return false;
  for (uint32_t i = 0; i < count; i++)
    if (!identify(in, &in->file.pus[i]))
      return false;
  for (uint32_t i = 0; i < count; i++) {
    in->foreign.function = in->functions[i];
    for (open64_table table = 0; table < OPEN64_TABLES; table++)
      if (in->file.pus[i].lengths[table] && !import_table(in, &in->file.pus[i], table))
        return false;
  }
  return true;
}

fb_problem fb_read_open64(int file, fb_store *store, uint64_t weight) {
  importer in = {.foreign.store = store};
  fb_problem problem = fb_open64_decode(file, &in.file);
  if (!problem && !(import_file(&in) && fb_foreign_add(&in.foreign, weight)))
    problem = fb_no_memory;
  fb_arena_free(&in.file.arena);
  fb_arena_free(&in.foreign.arena);
  return problem;
}
