#include "inspect/dump_json.h"

#include "analysis/heap_json.h"
#include "analysis/records.h"
#include "support/json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void write_if_known(json_writer *json, const char *key, uint64_t count, bool is_known) {
  if (is_known)
    write_unsigned(json, key, count);
  else
    write_literal(json, key, "null");
}

static void write_count(json_writer *json, const char *key, const fb_record *record,
                        uint32_t index) {
  write_if_known(json, key, record->counts[index], fb_count_is_known(record, index));
}

static void write_counts(json_writer *json, const fb_record *record, const char *const *keys,
                         uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    write_count(json, keys[i], record, i);
}

static void write_branch(json_writer *json, const fb_record *record) {
  static const char *const keys[FB_BRANCH_COUNTS] = {"taken", "not_taken"};
  write_counts(json, record, keys, FB_BRANCH_COUNTS);
}

static void write_loop(json_writer *json, const fb_record *record) {
  static const char *const keys[FB_LOOP_COUNTS] = {"zero",    "positive", "back",
                                                   "iterate", "out",      "exit"};
  write_counts(json, record, keys, FB_LOOP_COUNTS);
}

static void write_short_circuit(json_writer *json, const fb_record *record) {
  static const char *const keys[FB_SHORT_CIRCUIT_COUNTS] = {"left", "right", "neither"};
  if (fb_count_is_known(record, FB_LEFT))
    write_string(json, "operator", record->flags & FB_RECORD_OR ? "||" : "&&");
  write_counts(json, record, keys, FB_SHORT_CIRCUIT_COUNTS);
}

/* Returns the length of the JSON integer that `text` starts with, or 0. */
static size_t integer_length(const char *text) {
  size_t sign = text[0] == '-';
  size_t digits = strspn(text + sign, "0123456789");
  return digits == 0 || (digits > 1 && text[sign] == '0') ? 0 : sign + digits;
}

/* A case that is too wide for 64 bits, or is a range, comes as text. */
static bool write_case_text(json_writer *json, const char *text) {
  char first[64];
  size_t length = integer_length(text);
  if (!length || length >= sizeof first)
    return false;
  const char *last = strncmp(text + length, "...", 3) == 0 ? text + length + 3 : NULL;
  if (last ? !*last || integer_length(last) != strlen(last) : text[length] != '\0')
    return false;
  snprintf(first, sizeof first, "%.*s", (int)length, text);
  write_literal(json, "value", first);
  if (last)
    write_literal(json, "last", last);
  return true;
}

static void write_value(json_writer *json, const fb_record *record, const fb_entry *entry) {
  if (write_case_text(json, entry->name))
    return;
  if (record->flags & FB_RECORD_UNLABELLED)
    write_literal(json, "value", "null");
  else if (*entry->name)
    write_string(json, "value", entry->name);
  else if (record->flags & FB_RECORD_UNSIGNED)
    write_unsigned(json, "value", (uint64_t)entry->value);
  else
    write_signed(json, "value", entry->value);
}

static void write_label(json_writer *json, const fb_record *record, const fb_entry *entry) {
  write_signed(json, "line", record->flags & FB_RECORD_UNLABELLED ? 0 : entry->value);
  if (*entry->name)
    write_string(json, "label", entry->name);
}

static void write_bucket(json_writer *json, const fb_record *record, const fb_entry *entry) {
  (void)record;
  write_signed(json, "from", entry->value);
}

/* JSON has no numbers for infinities and NaNs, so they are strings. */
static void write_float(json_writer *json, const fb_record *record, const fb_entry *entry) {
  (void)record;
  char text[FLOAT_TEXT_SIZE];
  if (format_float(entry->value, text))
    write_literal(json, "value", text);
  else
    write_string(json, "value", text);
}

static void write_target(json_writer *json, const fb_record *record, const fb_entry *entry) {
  (void)record;
  if (*entry->name)
    write_string(json, "name", entry->name);
  else
    write_literal(json, "name", "null");
  if (*entry->file)
    write_string(json, "file", entry->file);
}

static void write_entries(json_writer *json, const char *key, const fb_record *record,
                          void (*identify)(json_writer *, const fb_record *, const fb_entry *)) {
  write_open(json, key, '[');
  for (uint32_t i = 0; i < record->entry_count; i++) {
    write_open(json, NULL, '{');
    identify(json, record, &record->entries[i]);
    write_if_known(json, "count", record->entries[i].count,
                   !(record->flags & FB_RECORD_UNKNOWN_ENTRIES));
    write_close(json, '}');
  }
  write_close(json, ']');
}

static void write_switch(json_writer *json, const fb_record *record) {
  write_count(json, "default", record, 0);
  write_entries(json, "cases", record, write_value);
}

static void write_compgoto(json_writer *json, const fb_record *record) {
  if (record->count_count)
    write_count(json, "default", record, 0);
  write_entries(json, "targets", record, write_label);
}

static void write_call(json_writer *json, const fb_record *record) {
  if (*record->name)
    write_string(json, "callee", record->name);
  else
    write_literal(json, "callee", "null");
  write_count(json, "entry", record, FB_ENTRY);
  write_count(json, "exit", record, FB_EXIT);
}

static void write_icall(json_writer *json, const fb_record *record) {
  write_count(json, "total", record, 0);
  write_entries(json, "targets", record, write_target);
}

static void write_strides(json_writer *json, const fb_record *record) {
  write_count(json, "total", record, 0);
  write_entries(json, "values", record, write_value);
}

static void write_values(json_writer *json, const fb_record *record) {
  write_string(json, "kind", record->name);
  write_strides(json, record);
}

static void write_samples(json_writer *json, const fb_record *record) {
  write_string(json, "kind", record->name);
  write_count(json, "total", record, 0);
  write_entries(json, "values", record,
                holds_floats(FB_SAMPLE, record) ? write_float : write_value);
}

static void write_prediction(json_writer *json, const fb_record *record) {
  static const char *const keys[FB_PREDICTION_COUNTS] = {"samples", "misses"};
  write_counts(json, record, keys, FB_PREDICTION_COUNTS);
}

static void write_trips(json_writer *json, const fb_record *record) {
  write_entries(json, "buckets", record, write_bucket);
}

static void write_fp_bin(json_writer *json, const fb_record *record) {
  static const char *const keys[FB_FP_BIN_COUNTS] = {"total", "left_zero", "right_zero", "left_one",
                                                     "right_one"};
  write_counts(json, record, keys, FB_FP_BIN_COUNTS);
}

static void write_bare_edge(json_writer *json, const fb_record *record) {
  write_literal(json, "from", "null");
  write_literal(json, "to", "null");
  write_count(json, "count", record, 0);
}

typedef struct {
  const char *key;
  fb_kind kind;
  bool is_sampled;
  void (*write)(json_writer *, const fb_record *);
} list_form;

static const list_form lists[] = {
    {"branches", FB_BRANCH, false, write_branch},
    {"loops", FB_LOOP, false, write_loop},
    {"short_circuits", FB_SHORT_CIRCUIT, false, write_short_circuit},
    {"switches", FB_SWITCH, false, write_switch},
    {"compgotos", FB_COMPGOTO, false, write_compgoto},
    {"calls", FB_CALL, false, write_call},
    {"icalls", FB_ICALL, false, write_icall},
    {"values", FB_VALUE, false, write_values},
    {"strides", FB_STRIDE, false, write_strides},
    {"predictions", FB_PREDICTION, true, write_prediction},
    {"trips", FB_TRIPS, true, write_trips},
    {"samples", FB_SAMPLE, true, write_samples},
    {"fp_bins", FB_FP_BIN, true, write_fp_bin},
};

static const list_form block_edges = {"edges", FB_BLOCK, false, NULL};
static const list_form bare_edges = {"edges", FB_EDGE, false, write_bare_edge};

static bool is_foreign(const fb_function *function) {
  return fb_function_identity(function)->flags & FB_FUNCTION_FOREIGN;
}

/* Which of a function's tables of one kind a record is from. */
typedef struct {
  const fb_function *function;
  const fb_table *table;
  size_t number;
  bool is_only;
} origin;

static void open_record(json_writer *json, const origin *from, const fb_record *record) {
  const char *file = record->position.file;
  write_break(json);
  write_open(json, NULL, '{');
  write_unsigned(json, "line", record->position.line);
  write_unsigned(json, "column", record->position.column);
  if (is_foreign(from->function))
    write_signed(json, "id", record - from->table->records);
  if (*file && strcmp(file, fb_function_identity(from->function)->position.file) != 0)
    write_string(json, "file", file);
}

static void close_record(json_writer *json, const origin *from, const fb_record *record) {
  if (!from->is_only)
    write_unsigned(json, "graph", from->number);
  if (is_estimated(from->table, record))
    write_literal(json, "estimated", "true");
  write_close(json, '}');
}

static void write_edges(json_writer *json, const origin *from, uint32_t number) {
  const fb_record *block = &from->table->records[number];
  size_t count = 0;
  fb_entry *edges = distinct_edges(block, &count);
  for (size_t i = 0; i < count; i++) {
    open_record(json, from, block);
    write_unsigned(json, "from", number);
    write_signed(json, "to", edges[i].value);
    write_unsigned(json, "count", edges[i].count);
    close_record(json, from, block);
  }
  free(edges);
}

static void write_table(json_writer *json, const origin *from, const list_form *form) {
  for (uint32_t i = 0; i < from->table->record_count; i++) {
    const fb_record *record = &from->table->records[i];
    if (form->kind == FB_BLOCK) {
      write_edges(json, from, i);
    } else if (!form->is_sampled || has_counts(record) || is_foreign(from->function)) {
      open_record(json, from, record);
      form->write(json, record);
      close_record(json, from, record);
    }
  }
}

static void write_list(json_writer *json, const fb_function *function, const list_form *form) {
  write_break(json);
  write_open(json, form->key, '[');
  origin from = {.function = function, .is_only = count_tables(function, form->kind) == 1};
  for (size_t i = 0; i < fb_function_table_count(function); i++) {
    from.table = fb_function_table(function, i);
    if (from.table->kind != form->kind)
      continue;
    write_table(json, &from, form);
    from.number++;
  }
  write_close(json, ']');
}

static void write_entry_points(json_writer *json, const fb_function *function) {
  const fb_table *table = fb_function_find_table(function, FB_INVOKE);
  write_open(json, "entry_points", '[');
  for (uint32_t i = 0; i < table->record_count; i++)
    write_count(json, NULL, &table->records[i], 0);
  write_close(json, ']');
}

static void write_function(json_writer *json, const fb_function *function) {
  const fb_identity *identity = fb_function_identity(function);
  write_break(json);
  write_open(json, NULL, '{');
  write_string(json, "name", identity->name);
  write_string(json, "file", identity->position.file);
  write_unsigned(json, "line", identity->position.line);
  write_if_known(json, "invoke", fb_function_invocations(function),
                 !(identity->flags & FB_FUNCTION_UNCOUNTED));
  if (is_foreign(function)) {
    write_signed(json, "phase", fb_function_phase(function));
    write_entry_points(json, function);
  }
  for (size_t i = 0; i < sizeof lists / sizeof *lists && !(identity->flags & FB_FUNCTION_LATE); i++)
    write_list(json, function, &lists[i]);
  write_list(json, function, is_foreign(function) ? &bare_edges : &block_edges);
  write_close(json, '}');
}

static void write_functions(json_writer *json, const char *key, function_list list) {
  write_open(json, key, '[');
  for (size_t i = 0; i < list.count && !ferror(stdout); i++)
    write_function(json, list.functions[i]);
  write_close(json, ']');
}

static void write_first_runs(json_writer *json, function_list list) {
  write_open(json, "first_runs", '[');
  for (size_t i = 0; i < list.count; i++) {
    const fb_identity *identity = fb_function_identity(list.functions[i]);
    write_break(json);
    write_open(json, NULL, '{');
    write_string(json, "name", identity->name);
    write_string(json, "file", identity->position.file);
    write_close(json, '}');
  }
  write_close(json, ']');
}

static void write_heap(json_writer *json, const fb_heap *heap) {
  write_break(json);
  write_open(json, "heap", '{');
  write_heap_totals(json, heap);
  write_open(json, "contexts", '[');
  for (size_t i = 0; i < heap->context_count; i++) {
    write_break(json);
    write_open(json, NULL, '{');
    write_heap_context(json, &heap->contexts[i], false);
    write_close(json, '}');
  }
  write_close(json, ']');
  write_close(json, '}');
}

void dump_json(function_list functions, function_list late, function_list first_runs,
               const fb_heap *heap) {
  json_writer json = {0};
  write_open(&json, NULL, '{');
  write_functions(&json, "functions", functions);
  if (late.count)
    write_functions(&json, "late_functions", late);
  if (first_runs.count)
    write_first_runs(&json, first_runs);
  if (heap->context_count)
    write_heap(&json, heap);
  write_close(&json, '}');
  putchar('\n');
}
