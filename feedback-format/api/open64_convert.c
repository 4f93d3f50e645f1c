#include "api/open64_convert.h"

#include "model/store.h"
#include "support/checksum.h"
#include "support/count.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CG_PU_SIZE = 54321 };

/* Functions without a recorded address get invented ones, starting here. No program has code this
 * high, so these never collide with a recorded address. */
static const uint64_t first_made_up_address = UINT64_C(0x7000000000000000);

typedef struct {
  Fb_File_Info *file;
  open64_losses *losses;
  const fb_function **functions; /* The function of each PU, in order of name. */
  size_t count;
  uint64_t next_address;
  fb_set addresses; /* The addresses that are already in use. */
} converter;

/* ---- Choosing the functions ---- */

static bool is_foreign(const fb_function *function) {
  return function->identity.flags & FB_FUNCTION_FOREIGN;
}

static int compare_full_names(const fb_function *left, const fb_function *right) {
  int order = strcmp(left->identity.name, right->identity.name);
  return order ? order : strcmp(left->identity.position.file, right->identity.position.file);
}

static uint64_t heat_of(const fb_function *function) {
  uint64_t heat = function->invocations;
  for (size_t i = 0; i < function->table_count; i++)
    heat = fb_add_counts(heat, fb_sheet_heat(function->tables[i]));
  return heat;
}

static int by_name_then_heat(const void *left_item, const void *right_item) {
  const fb_function *left = *(const fb_function *const *)left_item;
  const fb_function *right = *(const fb_function *const *)right_item;
  int order = compare_full_names(left, right);
  if (!order)
    order = fb_compare_numbers(heat_of(right), heat_of(left));
  return order ? order : fb_compare_identities(&left->identity, &right->identity);
}

/* A foreign function is always taken, because it would not be in its file unless it had run. */
static void take_functions(converter *to, const fb_function *const *functions, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (!is_foreign(functions[i]) && !fb_function_ran(functions[i]))
      continue;
    if (fb_function_phase(functions[i]) == to->file->header.phase_num)
      to->functions[to->count++] = functions[i];
    else
      to->losses->other_phases++;
  }
}

/* Keeps one function of each full name, since Open64 would only ever find the first PU of a
 * name. */
static void drop_namesakes(converter *to) {
  qsort((void *)to->functions, to->count, sizeof(void *), by_name_then_heat);
  size_t kept = 0;
  for (size_t i = 0; i < to->count; i++)
    if (!kept || compare_full_names(to->functions[kept - 1], to->functions[i]) != 0)
      to->functions[kept++] = to->functions[i];
  to->losses->namesakes += to->count - kept;
  to->count = kept;
}

static fb_problem name_pus(converter *to) {
  Fb_File_Info *file = to->file;
  size_t size = 0;
  for (size_t i = 0; i < to->count; i++) {
    const fb_identity *identity = &to->functions[i]->identity;
    size += strlen(identity->position.file) + strlen(identity->name) + sizeof "/";
  }
  if (size > UINT32_MAX)
    return fb_too_large;
  file->header.fb_pu_hdr_num = (uint32_t)to->count;
  file->header.fb_str_table_size = (uint32_t)size;
  file->strings = fb_arena_array(&file->arena, size, 1);
  if (!file->strings || !fb_open64_allocate_pus(file, to->count))
    return fb_no_memory;
  for (size_t i = 0, at = 0; i < to->count; i++) {
    const fb_identity *identity = &to->functions[i]->identity;
    file->pus[i].name = file->strings + at;
    file->pu_headers[i].pu_name_index = (uint32_t)at;
    at += 1 + (size_t)snprintf(file->strings + at, size - at, "%s/%s", identity->position.file,
                               identity->name);
  }
  return NULL;
}

/* ---- Addresses ---- */

static bool is_taken(const converter *to, uint64_t address) {
  return fb_set_find(&to->addresses, fb_hash(&address, sizeof address), NULL, NULL) != NULL;
}

static bool take_address(converter *to, uint64_t address) {
  return is_taken(to, address) || fb_set_add(&to->addresses, fb_hash(&address, sizeof address), to);
}

static uint64_t make_up_address(converter *to) {
  while (is_taken(to, to->next_address))
    to->next_address++;
  return to->next_address++;
}

static bool take_nameless_targets(converter *to, const fb_table *icalls) {
  for (const fb_record *site = icalls->records; site != icalls->records + icalls->record_count;
       site++)
    for (uint32_t i = 0; i < site->entry_count; i++)
      if (!*site->entries[i].name && !take_address(to, (uint64_t)site->entries[i].value))
        return false;
  return true;
}

/* Gives each PU an address. It keeps its recorded one, unless another run had another function
 * there. */
static bool place_pus(converter *to) {
  for (size_t i = 0; i < to->count; i++) {
    const fb_table *icalls = fb_function_find_table(to->functions[i], FB_ICALL);
    if (icalls->record_count && !take_nameless_targets(to, icalls))
      return false;
  }
  for (size_t i = 0; i < to->count; i++) {
    const fb_table *pu_table = fb_function_find_table(to->functions[i], FB_UNIT);
    uint64_t address = pu_table->record_count ? pu_table->records->fingerprint : 0;
    if (!address || is_taken(to, address))
      address = make_up_address(to);
    to->file->pu_headers[i].runtime_fun_address = address;
    if (!take_address(to, address))
      return false;
  }
  return true;
}

static int compare_with_name(const void *name, const void *item) {
  return strcmp(name, (*(const fb_function *const *)item)->identity.name);
}

/* The label of a static function from a header names the including file rather than the header, so
 * such a target is found by its name alone. */
static const fb_function **find_target(const converter *to, const fb_entry *target) {
  const fb_function **first = (const fb_function **)bsearch(
      target->name, (const void *)to->functions, to->count, sizeof(void *), compare_with_name);
  if (!first)
    return NULL;
  while (first > to->functions && !compare_with_name(target->name, (const void *)(first - 1)))
    first--;
  const fb_function **found = NULL;
  for (const fb_function **at = first;
       at < to->functions + to->count && !compare_with_name(target->name, (const void *)at); at++) {
    const fb_identity *identity = &(*at)->identity;
    if (strcmp(identity->position.file, target->file) == 0)
      return at;
    bool is_local = identity->flags & FB_FUNCTION_LOCAL;
    if (!found && is_local == (*target->file != '\0'))
      found = at;
  }
  return found;
}

static uint64_t address_of(converter *to, const fb_entry *target) {
  if (!*target->name)
    return (uint64_t)target->value;
  const fb_function **function = find_target(to, target);
  if (function)
    return to->file->pu_headers[function - to->functions].runtime_fun_address;
  to->losses->target_names++;
  return make_up_address(to);
}

/* ---- Records ---- */

static FB_FREQ freq_of(uint64_t count, bool is_known, bool is_guess) {
  if (!is_known)
    return fb_open64_no_count(FB_FREQ_TYPE_UNKNOWN);
  return (FB_FREQ){is_guess ? FB_FREQ_TYPE_GUESS : FB_FREQ_TYPE_EXACT, (double)count};
}

static FB_FREQ count_freq(const fb_record *record, unsigned index) {
  return freq_of(record->counts[index], fb_count_is_known(record, index),
                 record->flags & FB_RECORD_ESTIMATED);
}

static FB_FREQ entry_freq(const fb_record *record, size_t index) {
  return freq_of(record->entries[index].count, !(record->flags & FB_RECORD_UNKNOWN_ENTRIES),
                 record->flags & FB_RECORD_ESTIMATED);
}

static size_t kept_entries(converter *to, const fb_record *record) {
  size_t kept = record->entry_count < FB_TNV_SIZE ? record->entry_count : FB_TNV_SIZE;
  to->losses->entries += record->entry_count - kept;
  return kept;
}

static bool convert_targets(converter *to, const fb_record *record, FB_Info_Switch *site) {
  FB_FREQ *freqs = fb_arena_array(&to->file->arena, (size_t)record->entry_count + 1, sizeof *freqs);
  if (!freqs)
    return false;
  freqs[0] = record->count_count ? count_freq(record, 0) : freq_of(0, true, false);
  for (uint32_t i = 0; i < record->entry_count; i++)
    freqs[i + 1] = entry_freq(record, i);
  *site = (FB_Info_Switch){(size_t)record->entry_count + 1, freqs};
  return true;
}

static void convert_value(converter *to, const fb_record *record, FB_Info_Value *value) {
  size_t kept = kept_entries(to, record);
  value->num_values = (int64_t)kept;
  value->exe_counter = count_freq(record, 0);
  for (size_t i = 0; i < FB_TNV_SIZE; i++) {
    value->value[i] = i < kept ? record->entries[i].value : 0;
    value->freq[i] = i < kept ? entry_freq(record, i) : fb_open64_no_count(FB_FREQ_TYPE_UNINIT);
  }
}

static void convert_tnv(converter *to, fb_kind kind, const fb_record *record, uint32_t id,
                        FB_TNV *tnv) {
  tnv->_exec_counter = record->counts[0];
  tnv->_id = tnv->_exec_counter ? id : 0;
  for (size_t i = 0, kept = kept_entries(to, record); i < kept; i++) {
    const fb_entry *entry = &record->entries[i];
    tnv->_values[i] = kind == FB_ICALL ? address_of(to, entry) : (uint64_t)entry->value;
    tnv->_counters[i] = entry->count;
  }
}

static void finish_call(const fb_record *record, FB_Info_Call *call) {
  call->in_out_same = call->freq_entry._type >= FB_FREQ_TYPE_GUESS &&
                      call->freq_exit._type >= FB_FREQ_TYPE_GUESS &&
                      record->counts[FB_ENTRY] == record->counts[FB_EXIT];
  if (record->counts[FB_ASSUMED] && call->freq_exit._type == FB_FREQ_TYPE_EXACT)
    call->freq_exit._type = FB_FREQ_TYPE_GUESS;
}

static bool convert_record(converter *to, const open64_form *form, const fb_record *record,
                           uint32_t id, void *out) {
  for (size_t i = 0; i < form->freq_count; i++)
    ((FB_FREQ *)out)[i] = count_freq(record, form->counts[i]);
  if (form->sort == OPEN64_CALL_INFO)
    finish_call(record, out);
  else if (form->sort == OPEN64_VALUE_INFO)
    convert_value(to, record, out);
  else if (form->sort == OPEN64_TNV)
    convert_tnv(to, form->kind, record, id, out);
  return form->sort != OPEN64_TARGETS || convert_targets(to, record, out);
}

/* ---- Tables ---- */

/* Open64 assumes that every value record describes a divisor, so other value records are left
 * out. */
static bool has_place(open64_table table, const fb_record *record) {
  return table != OPEN64_VALUE || strcmp(record->name, "divisor") == 0;
}

static bool convert_table(converter *to, const fb_table *from, open64_pu *pu, open64_table table) {
  if (!fb_open64_allocate_table(to->file, pu, table, from->record_count))
    return false;
  uint32_t id = 0;
  for (uint32_t i = 0; i < from->record_count; i++) {
    fb_record record = from->records[i];
    if (!has_place(table, &record)) {
      to->losses->records += fb_record_ran(&record);
      continue;
    }
    /* The plugin only samples the operands of multiplications, whereas Open64 expects exact
     * counts. */
    if (table == OPEN64_FP_BIN && !is_foreign(to->functions[pu - to->file->pus]))
      record.flags |= FB_RECORD_ESTIMATED;
    if (!convert_record(to, &fb_open64_forms[table], &record, id, fb_open64_record(pu, table, id)))
      return false;
    id++;
  }
  pu->lengths[table] = id;
  return true;
}

static bool convert_entry(converter *to, const fb_function *function, open64_pu *pu) {
  if (!fb_open64_allocate_table(to->file, pu, OPEN64_INVOKE, 1))
    return false;
  *(FB_FREQ *)fb_open64_record(pu, OPEN64_INVOKE, 0) = freq_of(function->invocations, true, false);
  return true;
}

static bool convert_blocks(converter *to, const fb_table *blocks, open64_pu *pu) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < blocks->record_count; i++)
    count += blocks->records[i].entry_count;
  if (!fb_open64_allocate_table(to->file, pu, OPEN64_EDGE, count))
    return false;
  FB_FREQ *edge = fb_open64_record(pu, OPEN64_EDGE, 0);
  for (uint32_t i = 0; i < blocks->record_count; i++)
    for (uint32_t j = 0; j < blocks->records[i].entry_count; j++)
      *edge++ = entry_freq(&blocks->records[i], j);
  return true;
}

static void convert_repeats(const fb_table *repeats, open64_pu *pu) {
  for (uint32_t id = 0; id < repeats->record_count && id < pu->lengths[OPEN64_STRIDE]; id++)
    ((FB_TNV *)fb_open64_record(pu, OPEN64_STRIDE, id))->_zero_std_counter =
        repeats->records[id].counts[0];
}

static bool is_written(const converter *to, const fb_function *function, const fb_table *table) {
  bool has_kind =
      fb_open64_is_cg(to->file) && (table->kind == FB_REPEATS || table->kind == FB_BLOCK);
  for (open64_table own = 0; own < OPEN64_TABLES; own++)
    has_kind |= fb_open64_has_table(to->file, own) && fb_open64_forms[own].kind == table->kind;
  return has_kind && table == fb_function_find_table(function, (fb_kind)table->kind);
}

static void count_lost_records(converter *to, const fb_function *function) {
  for (size_t i = 0; i < function->table_count; i++) {
    const fb_table *table = fb_function_table(function, i);
    uint32_t lost = is_written(to, function, table) ? 0 : table->record_count;
    for (uint32_t j = 0; j < lost; j++)
      to->losses->records += fb_record_ran(&table->records[j]);
  }
}

static uint32_t size_of(const fb_function *function) {
  const fb_table *parts =
      fb_function_find_table(function, is_foreign(function) ? FB_UNIT : FB_BLOCK);
  uint32_t size = 0;
  for (uint32_t i = 0; i < parts->record_count; i++)
    size += parts->records[i].size;
  return size;
}

/* Open64's checksum is the number of instrumented nodes. An indirect call counts as one node. */
static uint32_t checksum_of(const open64_pu *pu) {
  uint32_t nodes = 0;
  for (open64_table table = 0; table <= OPEN64_EDGE; table++)
    nodes += table == OPEN64_ICALL ? 0 : pu->lengths[table];
  return nodes;
}

static bool convert_function(converter *to, const fb_function *function, open64_pu *pu) {
  for (open64_table table = 0; table < OPEN64_TABLES; table++) {
    const fb_table *from = fb_function_find_table(function, fb_open64_forms[table].kind);
    if (from->record_count && fb_open64_has_table(to->file, table) &&
        !convert_table(to, from, pu, table))
      return false;
  }
  bool is_cg = fb_open64_is_cg(to->file);
  if (!is_foreign(function) &&
      !(is_cg ? convert_blocks(to, fb_function_find_table(function, FB_BLOCK), pu)
              : convert_entry(to, function, pu)))
    return false;
  convert_repeats(fb_function_find_table(function, FB_REPEATS), pu);
  count_lost_records(to, function);
  pu->header->pu_size = is_cg ? CG_PU_SIZE : (int32_t)size_of(function);
  pu->header->pu_checksum =
      (int32_t)(is_foreign(function) && !is_cg ? function->identity.checksum : checksum_of(pu));
  return true;
}

static fb_problem convert_functions(converter *to) {
  drop_namesakes(to);
  fb_problem problem = name_pus(to);
  if (problem)
    return problem;
  if (!fb_open64_is_cg(to->file) && !place_pus(to))
    return fb_no_memory;
  for (size_t i = 0; i < to->count; i++)
    if (!convert_function(to, to->functions[i], &to->file->pus[i]))
      return fb_no_memory;
  return fb_open64_index(to->file) ? NULL : fb_no_memory;
}

fb_status fb_open64_convert(fb_profile *profile, int phase, Fb_File_Info *file,
                            open64_losses *losses, fb_error *error) {
  const fb_function *const *lists[2] = {0};
  size_t counts[2] = {0};
  fb_status status = fb_profile_functions(profile, &lists[0], &counts[0], error);
  if (status == FB_OK)
    status = fb_profile_late_functions(profile, &lists[1], &counts[1], error);
  if (status != FB_OK)
    return status;
  file->header.phase_num = phase;
  converter to = {.file = file, .losses = losses, .next_address = first_made_up_address};
  to.functions = (const fb_function **)calloc(counts[0] + counts[1] + 1, sizeof(void *));
  fb_problem problem = fb_no_memory;
  if (to.functions) {
    take_functions(&to, lists[0], counts[0]);
    take_functions(&to, lists[1], counts[1]);
    problem = convert_functions(&to);
  }
  free((void *)to.functions);
  fb_set_free(&to.addresses);
  size_t input_count = 0;
  const char *const *inputs = fb_profile_inputs(profile, &input_count);
  return fb_report(error, input_count ? inputs[0] : "feedback", problem);
}
