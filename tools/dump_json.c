#include "dump.h"

#include "json.h"
#include "records.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void write_counts(json_writer *json, const fb_record *record, const char *const *keys,
                         size_t count) {
  for (size_t i = 0; i < count; i++)
    write_unsigned(json, keys[i], record->counts[i]);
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
  if (*entry->name)
    write_string(json, "value", entry->name);
  else if (record->flags & FB_RECORD_UNSIGNED)
    write_unsigned(json, "value", (uint64_t)entry->value);
  else
    write_signed(json, "value", entry->value);
}

static void write_label(json_writer *json, const fb_record *record, const fb_entry *entry) {
  (void)record;
  write_signed(json, "line", entry->value);
}

static void write_target(json_writer *json, const fb_record *record, const fb_entry *entry) {
  (void)record;
  write_string(json, "name", entry->name);
  if (*entry->file)
    write_string(json, "file", entry->file);
}

static void write_entries(json_writer *json, const char *key, const fb_record *record,
                          void (*identify)(json_writer *, const fb_record *, const fb_entry *)) {
  write_open(json, key, '[');
  for (uint32_t i = 0; i < record->entry_count; i++) {
    write_open(json, NULL, '{');
    identify(json, record, &record->entries[i]);
    write_unsigned(json, "count", record->entries[i].count);
    write_close(json, '}');
  }
  write_close(json, ']');
}

static void write_switch(json_writer *json, const fb_record *record) {
  write_unsigned(json, "default", record->counts[0]);
  write_entries(json, "cases", record, write_value);
}

static void write_compgoto(json_writer *json, const fb_record *record) {
  write_entries(json, "targets", record, write_label);
}

static void write_call(json_writer *json, const fb_record *record) {
  if (*record->name)
    write_string(json, "callee", record->name);
  else
    write_literal(json, "callee", "null");
  write_unsigned(json, "entry", record->counts[FB_ENTRY]);
  write_unsigned(json, "exit", record->counts[FB_EXIT]);
}

static void write_icall(json_writer *json, const fb_record *record) {
  write_unsigned(json, "total", record->counts[0]);
  write_entries(json, "targets", record, write_target);
}

static void write_values(json_writer *json, const fb_record *record) {
  write_string(json, "kind", record->name);
  write_unsigned(json, "total", record->counts[0]);
  write_entries(json, "values", record, write_value);
}

static const struct {
  const char *key;
  fb_kind kind;
  void (*write)(json_writer *, const fb_record *);
} lists[] = {
    {"branches", FB_BRANCH, write_branch},
    {"loops", FB_LOOP, write_loop},
    {"short_circuits", FB_SHORT_CIRCUIT, write_short_circuit},
    {"switches", FB_SWITCH, write_switch},
    {"compgotos", FB_COMPGOTO, write_compgoto},
    {"calls", FB_CALL, write_call},
    {"icalls", FB_ICALL, write_icall},
    {"values", FB_VALUE, write_values},
};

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

static void write_table(json_writer *json, const origin *from,
                        void (*write)(json_writer *, const fb_record *)) {
  for (uint32_t i = 0; i < from->table->record_count; i++) {
    if (from->table->kind == FB_BLOCK) {
      write_edges(json, from, i);
      continue;
    }
    open_record(json, from, &from->table->records[i]);
    write(json, &from->table->records[i]);
    close_record(json, from, &from->table->records[i]);
  }
}

static void write_list(json_writer *json, const fb_function *function, const char *key,
                       fb_kind kind, void (*write)(json_writer *, const fb_record *)) {
  write_break(json);
  write_open(json, key, '[');
  origin from = {.function = function, .is_only = count_tables(function, kind) == 1};
  for (size_t i = 0; i < fb_function_table_count(function); i++) {
    from.table = fb_function_table(function, i);
    if (from.table->kind != kind)
      continue;
    write_table(json, &from, write);
    from.number++;
  }
  write_close(json, ']');
}

static void write_function(json_writer *json, const fb_function *function) {
  const fb_identity *identity = fb_function_identity(function);
  write_break(json);
  write_open(json, NULL, '{');
  write_string(json, "name", identity->name);
  write_string(json, "file", identity->position.file);
  write_unsigned(json, "line", identity->position.line);
  write_unsigned(json, "invoke", fb_function_invocations(function));
  for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
    write_list(json, function, lists[i].key, lists[i].kind, lists[i].write);
  write_break(json);
  write_literal(json, "strides", "[]");
  write_list(json, function, "edges", FB_BLOCK, NULL);
  write_close(json, '}');
}

void dump_json(const fb_function *const *functions, size_t count) {
  json_writer json = {0};
  write_open(&json, NULL, '{');
  write_open(&json, "functions", '[');
  for (size_t i = 0; i < count && !ferror(stdout); i++)
    write_function(&json, functions[i]);
  write_close(&json, ']');
  write_close(&json, '}');
  putchar('\n');
}
