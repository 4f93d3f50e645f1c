#include "model/table_codec.h"

#include "abi/hash_abi.h"
#include "abi/lean_abi.h"

/* These bits say which optional fields a record has. */
enum {
  HAS_FINGERPRINT = 1,
  HAS_NAME = 2,
  HAS_FLAGS = 4,
  HAS_SIZE = 8,
  HAS_LINES = 16,
  HAS_ENTRIES = 32,
  HAS_ENTRY_TEXT = 64,
  FIELD_LIMIT = 128
};

/* No kind of record needs this many counts. The limit keeps the memory for a record's cells in
 * proportion to its encoded size. */
enum { COUNT_LIMIT = 256 };

/* Records are delta-encoded. This holds the values that the next record is written relative to. */
typedef struct {
  fb_position position;
  uint64_t value;
} history;

static bool has_text(const char *text) {
  return text && *text;
}

void fb_put_identity(fb_encoder *encoder, const fb_identity *identity) {
  fb_put_string(encoder, identity->name);
  fb_put_string(encoder, identity->position.file);
  fb_put_number(&encoder->body, identity->position.line);
  fb_put_number(&encoder->body, identity->position.column);
  fb_put_fixed(&encoder->body, identity->checksum);
  fb_put_number(&encoder->body, identity->unit);
  fb_put_number(&encoder->body, identity->flags);
}

uint32_t fb_get_identity_flags(fb_cursor *cursor) {
  fb_identity identity = {.flags = fb_get_u32(cursor)};
  if (fb_identity_phase(&identity) >= FB_PHASES)
    fb_refuse(cursor, fb_newer_feature);
  return identity.flags;
}

fb_identity fb_get_identity(fb_cursor *cursor) {
  fb_identity identity = {.name = fb_get_string(cursor)};
  identity.position.file = fb_get_string(cursor);
  identity.position.line = fb_get_u32(cursor);
  identity.position.column = fb_get_u32(cursor);
  identity.checksum = fb_get_fixed(cursor);
  identity.unit = fb_get_number(cursor);
  identity.flags = fb_get_identity_flags(cursor);
  return identity;
}

void fb_put_entry(fb_encoder *encoder, const fb_entry *entry) {
  fb_put_signed(&encoder->body, entry->value);
  fb_put_string(encoder, entry->name);
  fb_put_string(encoder, entry->file);
}

fb_entry fb_get_entry(fb_cursor *cursor) {
  fb_entry entry = {.value = fb_get_signed(cursor)};
  entry.name = fb_get_string(cursor);
  entry.file = fb_get_string(cursor);
  return entry;
}

static void put_position(fb_encoder *encoder, const fb_position *position, history *last) {
  bool new_file = fb_compare_text(position->file, last->position.file) != 0;
  fb_put_signed(&encoder->body, (int64_t)position->line - last->position.line);
  fb_put_number(&encoder->body, (uint64_t)position->column << 1 | new_file);
  if (new_file)
    fb_put_string(encoder, position->file);
  last->position = *position;
}

static fb_position get_position(fb_cursor *cursor, history *last) {
  uint64_t line = last->position.line + (uint64_t)fb_get_signed(cursor);
  uint64_t column = fb_get_number(cursor);
  if (line > UINT32_MAX || column >> 1 > UINT32_MAX)
    fb_refuse(cursor, "a source position is out of range");
  last->position.line = (uint32_t)line;
  last->position.column = (uint32_t)(column >> 1);
  if (column & 1)
    last->position.file = fb_get_string(cursor);
  return last->position;
}

static unsigned fields_of(const fb_record *record) {
  unsigned fields = (record->fingerprint ? HAS_FINGERPRINT : 0) |
                    (has_text(record->name) ? HAS_NAME : 0) | (record->flags ? HAS_FLAGS : 0) |
                    (record->size ? HAS_SIZE : 0) | (record->line_count ? HAS_LINES : 0);
  for (uint32_t i = 0; i < fb_fixed_entry_count(record); i++) {
    fields |= HAS_ENTRIES;
    if (has_text(record->entries[i].name) || has_text(record->entries[i].file))
      fields |= HAS_ENTRY_TEXT;
  }
  return fields;
}

static void put_lines(fb_encoder *encoder, const fb_record *record, history *last) {
  fb_put_number(&encoder->body, record->line_count);
  for (uint32_t i = 0; i < record->line_count; i++)
    put_position(encoder, &record->lines[i], last);
}

static void get_lines(fb_cursor *cursor, fb_record *record, history *last) {
  fb_position *lines = fb_get_items(cursor, &record->line_count, sizeof *lines);
  for (uint32_t i = 0; i < record->line_count; i++)
    lines[i] = get_position(cursor, last);
  record->lines = lines;
}

/* Values are written as differences. The labels of every computed goto in a function then become
 * the same bytes, which deflate stores once. */
static void put_entries(fb_encoder *encoder, const fb_record *record, bool text, history *last) {
  fb_put_number(&encoder->body, record->entry_count);
  for (uint32_t i = 0; i < record->entry_count; i++) {
    const fb_entry *entry = &record->entries[i];
    fb_put_signed(&encoder->body, (int64_t)((uint64_t)entry->value - last->value));
    last->value = (uint64_t)entry->value;
    if (text) {
      fb_put_string(encoder, entry->name);
      fb_put_string(encoder, entry->file);
    }
  }
}

static void get_entries(fb_cursor *cursor, fb_record *record, bool text, history *last) {
  fb_entry *entries = fb_get_items(cursor, &record->entry_count, sizeof *entries);
  for (uint32_t i = 0; i < record->entry_count; i++) {
    last->value += (uint64_t)fb_get_signed(cursor);
    entries[i].value = (int64_t)last->value;
    entries[i].name = text ? fb_get_string(cursor) : fb_no_text;
    entries[i].file = text ? fb_get_string(cursor) : fb_no_text;
  }
  record->entries = entries;
  if (fb_is_open(record))
    fb_refuse(cursor, "an open record has fixed entries");
}

static void put_record(fb_encoder *encoder, const fb_record *record, history *last) {
  unsigned fields = fields_of(record);
  fb_put_number(&encoder->body, fields);
  fb_put_number(&encoder->body, record->count_count);
  put_position(encoder, &record->position, last);
  if (fields & HAS_FINGERPRINT)
    fb_put_fixed(&encoder->body, record->fingerprint);
  if (fields & HAS_NAME)
    fb_put_string(encoder, record->name);
  if (fields & HAS_FLAGS)
    fb_put_number(&encoder->body, record->flags);
  if (fields & HAS_SIZE)
    fb_put_number(&encoder->body, record->size);
  if (fields & HAS_LINES)
    put_lines(encoder, record, last);
  if (fields & HAS_ENTRIES)
    put_entries(encoder, record, fields & HAS_ENTRY_TEXT, last);
}

static void get_record(fb_cursor *cursor, fb_record *record, history *last) {
  unsigned fields = fb_get_index(cursor, FIELD_LIMIT);
  record->count_count = fb_get_index(cursor, COUNT_LIMIT);
  record->position = get_position(cursor, last);
  record->fingerprint = fields & HAS_FINGERPRINT ? fb_get_fixed(cursor) : 0;
  record->name = fields & HAS_NAME ? fb_get_string(cursor) : fb_no_text;
  record->flags = fields & HAS_FLAGS ? fb_get_u32(cursor) : 0;
  record->size = fields & HAS_SIZE ? fb_get_u32(cursor) : 0;
  if (fields & HAS_LINES)
    get_lines(cursor, record, last);
  if (fields & HAS_ENTRIES)
    get_entries(cursor, record, fields & HAS_ENTRY_TEXT, last);
}

uint64_t fb_usual_shape(const fb_table *table) {
  uint64_t shape = INSTR_HASH_START;
  for (uint32_t i = 0; i < table->record_count; i++) {
    const fb_record *record = &table->records[i];
    shape = instr_hash_step(shape, record->fingerprint);
    if (table->kind == INSTR_NAMELESS_TABLE || table->kind == INSTR_NUMBERED_KEYS_TABLE)
      shape = instr_hash_step(shape, record->size);
    if (table->kind != FB_BLOCK)
      continue;
    shape = instr_hash_step(shape, record->entry_count);
    for (uint32_t j = 0; j < record->entry_count; j++)
      shape = instr_hash_step(shape, (uint64_t)record->entries[j].value);
  }
  return shape;
}

/* No kind is 0, so that can say that the shape is the usual one. */
void fb_put_layout(fb_encoder *encoder, const fb_table *table, fb_position origin) {
  bool is_usual = table->shape == fb_usual_shape(table);
  fb_put_number(&encoder->body, is_usual ? 0 : table->kind);
  fb_put_number(&encoder->body, is_usual ? table->kind : table->shape);
  fb_put_number(&encoder->body, table->record_count);
  history last = {origin, 0};
  for (uint32_t i = 0; i < table->record_count; i++)
    put_record(encoder, &table->records[i], &last);
}

fb_layout fb_get_layout(fb_cursor *cursor, fb_position origin) {
  fb_layout layout = {.table.kind = fb_get_u32(cursor)};
  bool is_usual = !layout.table.kind;
  if (is_usual)
    layout.table.kind = fb_get_u32(cursor);
  else
    layout.table.shape = fb_get_number(cursor);
  fb_record *records = fb_get_items(cursor, &layout.table.record_count, sizeof *records);
  layout.table.records = records;
  history last = {origin, 0};
  for (uint32_t i = 0; i < layout.table.record_count && !cursor->problem; i++) {
    get_record(cursor, &records[i], &last);
    layout.cell_count += fb_cell_count(&records[i]);
  }
  fb_problem problem = cursor->problem ? cursor->problem : fb_check_layout(&layout.table);
  if (!problem && is_usual)
    layout.table.shape = fb_usual_shape(&layout.table);
  if (!problem)
    return layout;
  fb_refuse(cursor, problem);
  return (fb_layout){0};
}
