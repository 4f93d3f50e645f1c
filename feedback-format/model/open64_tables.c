#include "model/open64_tables.h"

#include "support/count.h"

typedef struct fb_foreign_node {
  struct fb_foreign_node *next;
  fb_identity function;
  fb_table table;
} fb_foreign_node;

bool fb_foreign_enter(fb_foreign *foreign, const char *file, const char *name, int phase,
                      uint32_t checksum) {
  fb_string_pool *pool = &foreign->store->pool;
  foreign->function =
      (fb_identity){.name = fb_intern(pool, name),
                    .position.file = fb_intern(pool, file),
                    .checksum = phase == FB_PHASE_LATE ? 0 : checksum,
                    .flags = FB_FUNCTION_FOREIGN | (uint32_t)phase << FB_PHASE_SHIFT};
  return foreign->function.name && foreign->function.position.file;
}

bool fb_foreign_pu(fb_foreign *foreign, uint64_t address, uint32_t size) {
  fb_record *pu = fb_foreign_table(foreign, FB_UNIT, 1);
  if (!pu)
    return false;
  pu->fingerprint = address;
  pu->size = size;
  return true;
}

static const char *record_name(const fb_foreign *foreign, fb_kind kind) {
  if (kind != FB_VALUE)
    return fb_no_text;
  bool is_cg = fb_identity_phase(&foreign->function) == FB_PHASE_LATE;
  return fb_intern(&foreign->store->pool, is_cg ? "operand" : "divisor");
}

fb_record *fb_foreign_table(fb_foreign *foreign, fb_kind kind, uint32_t record_count) {
  uint32_t width = kind == FB_COMPGOTO ? 1 : fb_count_count(kind);
  fb_foreign_node *node = fb_arena_array(&foreign->arena, 1, sizeof *node);
  fb_record *records = fb_arena_array(&foreign->arena, record_count, sizeof *records);
  uint64_t *counts = fb_arena_array(&foreign->arena, (size_t)record_count * width, sizeof *counts);
  const char *name = record_name(foreign, kind);
  if (!node || !records || !counts || !name)
    return NULL;
  for (size_t i = 0; i < record_count; i++)
    records[i] = (fb_record){.position = foreign->function.position,
                             .name = name,
                             .flags = fb_has_total(kind) ? FB_RECORD_OPEN : 0,
                             .count_count = width,
                             .counts = counts + i * width};
  *node = (fb_foreign_node){foreign->tables, foreign->function, {kind, record_count, 0, records}};
  foreign->tables = node;
  return records;
}

fb_entry *fb_foreign_entries(fb_foreign *foreign, fb_record *record, size_t count) {
  fb_entry *entries = fb_arena_array(&foreign->arena, count, sizeof *entries);
  if (!entries)
    return NULL;
  for (size_t i = 0; i < count; i++)
    entries[i] = (fb_entry){(int64_t)i, fb_no_text, fb_no_text, 0};
  record->entries = entries;
  record->entry_count = (uint32_t)count;
  return entries;
}

static fb_sheet *sheet_for(fb_foreign *foreign, fb_function *function, const fb_table *table) {
  fb_record *records = fb_arena_array(&foreign->arena, table->record_count, sizeof *records);
  if (!records)
    return NULL;
  fb_layout layout = {*table, 0};
  layout.table.records = records;
  for (uint32_t i = 0; i < table->record_count; i++) {
    records[i] = table->records[i];
    records[i].counts = NULL;
    records[i].entry_count = fb_fixed_entry_count(&records[i]);
    layout.cell_count += fb_cell_count(&records[i]);
  }
  return fb_store_sheet(foreign->store, function, &layout);
}

static void add_count(uint64_t *sum, uint64_t count, uint64_t weight) {
  *sum = fb_add_counts(*sum, fb_scale_count(count, weight));
}

/* Rounding to a float, or the death of the process between two updates, can leave a total below the
 * sum of its entries. The total is then raised to that sum. */
static bool add_open_record(fb_store *store, fb_sheet *sheet, uint32_t id, const fb_record *record,
                            uint64_t weight) {
  uint64_t found = 0;
  for (uint32_t i = 0; i < record->entry_count; i++) {
    fb_entry entry = record->entries[i];
    found = fb_add_counts(found, entry.count);
    entry.count = fb_scale_count(entry.count, weight);
    if (!entry.count)
      continue;
    fb_findings *findings = fb_store_findings(store, sheet, id);
    if (!findings || !fb_entry_list_add(&findings->entries, &entry))
      return false;
  }
  add_count(&sheet->cells[id], found > record->counts[0] ? found : record->counts[0], weight);
  return true;
}

static bool add_table(fb_foreign *foreign, const fb_foreign_node *node, uint64_t weight) {
  fb_store *store = foreign->store;
  fb_function *function = fb_store_function(store, &node->function);
  fb_sheet *sheet = function ? sheet_for(foreign, function, &node->table) : NULL;
  if (!sheet || !fb_store_source(store, node->function.position.file))
    return false;
  uint64_t *cell = sheet->cells;
  for (uint32_t id = 0; id < node->table.record_count; id++) {
    const fb_record *record = &node->table.records[id];
    if (fb_is_open(record)) {
      if (!add_open_record(store, sheet, id, record, weight))
        return false;
      continue;
    }
    for (uint32_t i = 0; i < record->count_count; i++)
      add_count(cell++, record->counts[i], weight);
    for (uint32_t i = 0; i < record->entry_count; i++)
      add_count(cell++, record->entries[i].count, weight);
    if (node->table.kind == FB_INVOKE)
      add_count(&function->invocations, record->counts[0], weight);
  }
  return true;
}

bool fb_foreign_add(fb_foreign *foreign, uint64_t weight) {
  for (const fb_foreign_node *node = foreign->tables; node; node = node->next)
    if (!add_table(foreign, node, weight))
      return false;
  return true;
}
