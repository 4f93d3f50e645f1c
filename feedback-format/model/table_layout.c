#include "model/table_layout.h"

#include "model/entry_list.h"
#include "support/count.h"
#include "support/string_table.h"

#include <stdlib.h>
#include <string.h>

static const struct {
  uint32_t count_count;
  bool has_fixed_entries;
} known_kinds[] = {
    [FB_BRANCH] = {FB_BRANCH_COUNTS, false},
    [FB_LOOP] = {FB_LOOP_COUNTS, false},
    [FB_SHORT_CIRCUIT] = {FB_SHORT_CIRCUIT_COUNTS, false},
    [FB_SWITCH] = {1, true},
    [FB_COMPGOTO] = {0, true},
    [FB_CALL] = {FB_CALL_COUNTS, false},
    [FB_ICALL] = {1, false},
    [FB_VALUE] = {1, false},
    [FB_BLOCK] = {1, true},
    [FB_STRIDE] = {1, false},
    [FB_PREDICTION] = {FB_PREDICTION_COUNTS, false},
    [FB_TRIPS] = {0, true},
    [FB_SAMPLE] = {1, false},
    [FB_FP_BIN] = {FB_FP_BIN_COUNTS, false},
    [FB_EDGE] = {1, false},
    [FB_INVOKE] = {1, false},
    [FB_UNIT] = {0, false},
    [FB_REPEATS] = {1, false},
};

uint32_t fb_count_count(fb_kind kind) {
  return known_kinds[kind].count_count;
}

bool fb_record_ran(const fb_record *record) {
  uint64_t any = 0;
  for (uint32_t i = 0; i < record->count_count; i++)
    any |= record->counts[i];
  for (uint32_t i = 0; i < record->entry_count; i++)
    any |= record->entries[i].count;
  return any != 0;
}

static fb_problem check_record(const fb_table *table, const fb_record *record) {
  bool has_default = table->kind == FB_COMPGOTO && record->count_count == 1;
  if (record->count_count != known_kinds[table->kind].count_count && !has_default)
    return "a record has the wrong number of counts for its kind";
  if (fb_is_open(record) != fb_has_total(table->kind) ||
      (record->entry_count && !known_kinds[table->kind].has_fixed_entries))
    return "a record has the wrong sort of entries for its kind";
  if (table->kind == FB_BLOCK)
    for (uint32_t i = 0; i < record->entry_count; i++)
      if ((uint64_t)record->entries[i].value >= table->record_count)
        return "an edge leads to a block that does not exist";
  return NULL;
}

fb_problem fb_check_layout(const fb_table *table) {
  if (!table->kind)
    return "a table has no kind";
  if (table->kind >= sizeof known_kinds / sizeof *known_kinds)
    return NULL;
  fb_problem problem = NULL;
  for (uint32_t i = 0; i < table->record_count && !problem; i++)
    problem = check_record(table, &table->records[i]);
  return problem;
}

static int compare_arrangements(const fb_record *left, const fb_record *right) {
  if (left->count_count != right->count_count)
    return fb_compare_numbers(left->count_count, right->count_count);
  if (left->entry_count != right->entry_count)
    return fb_compare_numbers(left->entry_count, right->entry_count);
  return fb_compare_numbers(fb_is_open(left), fb_is_open(right));
}

int fb_compare_structures(const fb_table *left, const fb_table *right) {
  if (left->kind != right->kind)
    return fb_compare_numbers(left->kind, right->kind);
  if (left->shape != right->shape)
    return fb_compare_numbers(left->shape, right->shape);
  int order = fb_compare_numbers(left->record_count, right->record_count);
  for (uint32_t i = 0; !order && i < left->record_count; i++)
    order = compare_arrangements(&left->records[i], &right->records[i]);
  return order;
}

int fb_compare_positions(const fb_position *left, const fb_position *right) {
  /* Subtracting 1 wraps line 0, which means unknown, so that it sorts last. */
  if (left->line != right->line)
    return fb_compare_numbers(left->line - 1U, right->line - 1U);
  if (left->column != right->column)
    return fb_compare_numbers(left->column - 1U, right->column - 1U);
  return fb_compare_text(left->file, right->file);
}

static int compare_records(const fb_record *left, const fb_record *right) {
  int order = fb_compare_positions(&left->position, &right->position);
  /* A fingerprint of 0 sorts last too, since a lean function has that for one that it dropped. */
  if (!order)
    order = fb_compare_numbers(left->fingerprint - 1, right->fingerprint - 1);
  if (!order)
    order = fb_compare_text(left->name, right->name);
  if (!order)
    order = fb_compare_numbers(left->size, right->size);
  if (!order)
    order = fb_compare_numbers(left->line_count, right->line_count);
  for (uint32_t i = 0; !order && i < left->line_count; i++)
    order = fb_compare_positions(&left->lines[i], &right->lines[i]);
  for (uint32_t i = 0; !order && i < left->entry_count; i++)
    order = fb_compare_entries(&left->entries[i], &right->entries[i]);
  return order;
}

int fb_compare_descriptions(const fb_table *left, const fb_table *right) {
  int order = 0;
  for (uint32_t i = 0; !order && i < left->record_count; i++)
    order = compare_records(&left->records[i], &right->records[i]);
  return order;
}

int fb_compare_identities(const fb_identity *left, const fb_identity *right) {
  int order = fb_compare_text(left->name, right->name);
  if (!order)
    order = fb_compare_text(left->position.file, right->position.file);
  if (!order)
    order = fb_compare_numbers(left->checksum, right->checksum);
  if (!order)
    order = fb_compare_numbers(left->unit, right->unit);
  const uint32_t mask =
      FB_FUNCTION_FOREIGN | FB_FUNCTION_LATE | FB_FUNCTION_REGIONS | FB_FUNCTION_PHASE;
  return order ? order : fb_compare_numbers(left->flags & mask, right->flags & mask);
}

static void *append(char **next, const void *bytes, size_t size) {
  void *start = *next;
  if (size)
    memcpy(start, bytes, size);
  *next += size;
  return start;
}

fb_record *fb_clone_records(const fb_table *table) {
  size_t size = table->record_count * sizeof(fb_record);
  for (uint32_t i = 0; i < table->record_count; i++)
    size += table->records[i].entry_count * sizeof(fb_entry) +
            table->records[i].line_count * sizeof(fb_position);
  fb_record *records = malloc(size ? size : sizeof *records);
  if (!records)
    return NULL;
  char *next = (char *)(records + table->record_count);
  for (uint32_t i = 0; i < table->record_count; i++) {
    fb_record *record = &records[i];
    *record = table->records[i];
    record->entries = append(&next, record->entries, record->entry_count * sizeof(fb_entry));
    record->lines = append(&next, record->lines, record->line_count * sizeof(fb_position));
  }
  return records;
}
