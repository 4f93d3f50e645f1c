#include "merged/chunk_decode.h"

#include "model/table_codec.h"
#include "support/count.h"

/* These flags describe the site rather than its counts, so only a layout may set them. */
enum { LAYOUT_FLAGS = FB_RECORD_OPEN | FB_RECORD_UNSIGNED | FB_RECORD_OR };

typedef struct {
  uint32_t record;
  uint32_t flags;
  uint32_t entry_count;
  const fb_entry *entries;
} staged_findings;

typedef struct staged_sheet {
  struct staged_sheet *next;
  uint32_t table;
  uint32_t finding_count;
  const uint64_t *cells;
  const staged_findings *findings;
} staged_sheet;

struct fb_staged {
  fb_staged *next;
  fb_pu *pu;
  const fb_frame *stack;
  uint32_t depth;
  uint64_t invocations;
  staged_sheet *sheets; /* It holds only the sheets that ran. */
};

static void get_tables(fb_cursor *cursor, fb_pu *pu) {
  fb_layout *layouts = fb_get_items(cursor, &pu->table_count, sizeof *layouts);
  pu->layouts = layouts;
  pu->sheets = (fb_sheet **)fb_expect_items(cursor, pu->table_count, sizeof(void *));
  for (uint32_t i = 0; i < pu->table_count && !cursor->problem; i++) {
    layouts[i] = fb_get_layout(cursor, pu->identity.position);
    if (i && fb_compare_structures(&layouts[i - 1].table, &layouts[i].table) >= 0)
      fb_refuse(cursor, "a function's tables are out of order");
  }
}

void fb_get_layouts(fb_cursor *cursor, fb_chunk *chunk) {
  fb_pu *pus = fb_get_items(cursor, &chunk->pu_count, sizeof *pus);
  chunk->pus = pus;
  for (uint32_t i = 0; i < chunk->pu_count && !cursor->problem; i++) {
    pus[i].identity = fb_get_identity(cursor);
    if (i && fb_compare_identities(&pus[i - 1].identity, &pus[i].identity) >= 0)
      fb_refuse(cursor, "a chunk's functions are out of order");
  }
  for (uint32_t i = 0; i < chunk->pu_count && !cursor->problem; i++)
    get_tables(cursor, &pus[i]);
}

static void get_findings(fb_cursor *cursor, const fb_table *table, const uint64_t *cells,
                         staged_findings *findings) {
  findings->flags = fb_get_u32(cursor);
  fb_entry *entries = fb_get_items(cursor, &findings->entry_count, sizeof *entries);
  findings->entries = entries;
  uint64_t sum = 0;
  for (uint32_t i = 0; i < findings->entry_count; i++) {
    entries[i] = fb_get_entry(cursor);
    entries[i].count = fb_get_number(cursor);
    sum = fb_add_counts(sum, entries[i].count);
    if (!entries[i].count)
      fb_refuse(cursor, "an open entry has no count");
  }
  if (findings->flags & LAYOUT_FLAGS || (sum && !fb_is_open(&table->records[findings->record])))
    fb_refuse(cursor, "a record's counts contradict its layout");
  if (fb_has_total(table->kind) && sum > cells[findings->record])
    fb_refuse(cursor, "a record's entries exceed its total");
}

static void get_sheet(fb_cursor *cursor, const fb_layout *layout, staged_sheet *sheet) {
  uint64_t *cells = fb_expect_items(cursor, layout->cell_count, sizeof *cells);
  if (!cells)
    return;
  for (size_t i = 0; i < layout->cell_count; i++)
    cells[i] = fb_get_number(cursor);
  sheet->cells = cells;

  staged_findings *findings = fb_get_items(cursor, &sheet->finding_count, sizeof *findings);
  sheet->findings = findings;
  for (uint32_t i = 0, next = 0; i < sheet->finding_count; i++) {
    findings[i].record = next + fb_get_index(cursor, layout->table.record_count - next);
    if (cursor->problem)
      return;
    get_findings(cursor, &layout->table, cells, &findings[i]);
    next = findings[i].record + 1;
  }
}

static void get_counts(fb_cursor *cursor, fb_staged *counts, fb_staged **staged) {
  counts->next = *staged;
  *staged = counts;
  counts->invocations = fb_get_number(cursor);
  for (uint32_t i = 0; i < counts->pu->table_count && !cursor->problem; i++) {
    bool ran = fb_get_index(cursor, 2);
    staged_sheet *sheet = ran ? fb_expect_items(cursor, 1, sizeof *sheet) : NULL;
    if (!sheet)
      continue;
    *sheet = (staged_sheet){.next = counts->sheets, .table = i};
    counts->sheets = sheet;
    get_sheet(cursor, &counts->pu->layouts[i], sheet);
  }
}

void fb_get_counts(fb_cursor *cursor, const fb_chunk *chunk, fb_staged **staged) {
  fb_staged *counts = fb_expect_items(cursor, chunk->pu_count, sizeof *counts);
  for (uint32_t i = 0; counts && i < chunk->pu_count; i++) {
    counts[i].pu = &chunk->pus[i];
    get_counts(cursor, &counts[i], staged);
  }
}

static void get_stack(fb_cursor *cursor, fb_staged *copy) {
  fb_frame *stack = fb_get_items(cursor, &copy->depth, sizeof *stack);
  for (uint32_t i = 0; i < copy->depth; i++) {
    stack[i].caller = fb_get_string(cursor);
    stack[i].caller_checksum = fb_get_fixed(cursor);
    stack[i].call = fb_get_u32(cursor);
  }
  copy->stack = stack;
  if (!copy->depth)
    fb_refuse(cursor, "an inlined copy has no stack");
}

void fb_get_copies(fb_cursor *cursor, const fb_chunk *chunk, fb_staged **staged) {
  for (uint32_t i = 0; i < chunk->pu_count; i++) {
    uint32_t count = 0;
    fb_staged *copies = fb_get_items(cursor, &count, sizeof *copies);
    for (uint32_t j = 0; j < count; j++) {
      copies[j].pu = &chunk->pus[i];
      get_stack(cursor, &copies[j]);
      get_counts(cursor, &copies[j], staged);
    }
  }
}

static bool bind(fb_store *store, fb_pu *pu) {
  fb_function *function = fb_store_function(store, &pu->identity);
  for (uint32_t i = 0; function && i < pu->table_count; i++) {
    pu->sheets[i] = fb_store_sheet(store, function, &pu->layouts[i]);
    if (!pu->sheets[i])
      return false;
  }
  pu->function = function;
  return function != NULL;
}

static bool add_findings(fb_store *store, fb_sheet *sheet, const staged_findings *staged,
                         uint64_t weight) {
  fb_findings *findings = fb_store_findings(store, sheet, staged->record);
  if (!findings)
    return false;
  findings->flags |= staged->flags;
  for (uint32_t i = 0; i < staged->entry_count; i++) {
    fb_entry entry = staged->entries[i];
    entry.count = fb_scale_count(entry.count, weight);
    if (entry.count && !fb_entry_list_add(&findings->entries, &entry))
      return false;
  }
  return true;
}

static bool add_sheet(fb_store *store, fb_sheet *sheet, const staged_sheet *staged,
                      uint64_t weight) {
  size_t cell_count = sheet->layout->cell_count;
  for (size_t i = 0; i < cell_count; i++)
    sheet->cells[i] = fb_add_counts(sheet->cells[i], fb_scale_count(staged->cells[i], weight));
  for (uint32_t i = 0; i < staged->finding_count; i++)
    if (!add_findings(store, sheet, &staged->findings[i], weight))
      return false;
  return true;
}

static bool add_counts(fb_store *store, const fb_staged *counts, uint64_t weight) {
  fb_pu *pu = counts->pu;
  if (!pu->function && !bind(store, pu))
    return false;
  fb_function *function = pu->function;
  if (counts->depth)
    function = fb_store_copy(store, function, counts->stack, counts->depth);
  if (!function)
    return false;
  function->invocations =
      fb_add_counts(function->invocations, fb_scale_count(counts->invocations, weight));
  for (const staged_sheet *staged = counts->sheets; staged; staged = staged->next) {
    fb_sheet *sheet = fb_store_sheet_like(store, function, pu->sheets[staged->table]);
    if (!sheet || !add_sheet(store, sheet, staged, weight))
      return false;
  }
  return true;
}

bool fb_add_staged(fb_store *store, const fb_staged *staged, uint64_t weight) {
  for (; staged; staged = staged->next)
    if (!add_counts(store, staged, weight))
      return false;
  return true;
}
