#include "merged/counts_decode.h"

#include "merged/cell_codec.h"
#include "merged/sparse_cells.h"
#include "model/table_codec.h"
#include "support/count.h"

#include <string.h>

/* These flags describe the site rather than its counts, so only a layout may set them. */
enum { LAYOUT_FLAGS = FB_RECORD_OPEN | FB_RECORD_UNSIGNED | FB_RECORD_OR };

/* These three return NULL after a problem. */
static void *checked(fb_chunk_reader *reader, void *memory) {
  fb_cursor *cursor = fb_main_stream(reader);
  if (!memory)
    fb_refuse(cursor, fb_no_memory);
  return cursor->problem ? NULL : memory;
}

static fb_sheet *sheet_of(fb_chunk_reader *reader, fb_function *function, fb_sheet *original) {
  return checked(reader, fb_store_sheet_like(reader->store, function, original));
}

/* The result has one cell to spare. */
static uint64_t *zeroed_cells(fb_chunk_reader *reader, size_t count) {
  reader->cells.size = 0;
  void *cells = checked(reader, fb_buffer_extend(&reader->cells, (count + 1) * sizeof(uint64_t)));
  return cells ? memset(cells, 0, reader->cells.size) : NULL;
}

static void add_weighted(uint64_t *sum, uint64_t count, uint64_t weight) {
  *sum = fb_add_counts(*sum, fb_scale_count(count, weight));
}

static void add_cells(fb_sheet *sheet, const uint64_t *cells, uint64_t weight) {
  for (size_t i = 0; i < sheet->layout->cell_count; i++)
    add_weighted(&sheet->cells[i], cells[i], weight);
}

/* Returns the sum of the entries' counts, before they are weighted. A count of 0 stands for the
 * rest of `total`, which is 0 unless the file is lean. */
static uint64_t add_finding(fb_chunk_reader *reader, fb_sheet *sheet, uint32_t record,
                            uint64_t total) {
  fb_cursor *cursor = fb_main_stream(reader);
  fb_findings *findings =
      cursor->problem ? NULL : checked(reader, fb_store_findings(reader->store, sheet, record));
  if (!findings)
    return 0;
  uint32_t flags = fb_get_u32(cursor);
  findings->flags |= flags;
  uint64_t sum = 0;
  for (uint32_t count = fb_get_u32(cursor); count && !cursor->problem; count--) {
    fb_entry entry = fb_get_entry(cursor);
    uint64_t hits = fb_get_number(fb_stream_from(&reader->part, FB_STREAM_COUNTS));
    if (!hits && sum < total)
      hits = total - sum;
    sum = fb_add_counts(sum, hits);
    entry.count = fb_scale_count(hits, reader->weight);
    if (!hits)
      fb_refuse(cursor, "an open entry has no count");
    if (entry.count && !fb_entry_list_add(&findings->entries, &entry))
      fb_refuse(cursor, fb_no_memory);
  }
  if (flags & LAYOUT_FLAGS || (sum && !fb_is_open(&sheet->layout->table.records[record])))
    fb_refuse(cursor, "a record's counts contradict its layout");
  return sum;
}

/* ---- A full file has all of a function's cells in one list ---- */

static void add_all_cells(fb_chunk_reader *reader, const fb_pu *pu, fb_function *function) {
  fb_cursor *cursor = fb_main_stream(reader);
  uint64_t *cells = pu->fills_block ? checked(reader, fb_store_block(reader->store, function))
                                    : zeroed_cells(reader, pu->cell_count);
  if (cells)
    fb_add_sparse_cells(cursor, cells, pu->cell_count, reader->weight);
  for (uint32_t i = 0; cells && !pu->fills_block && i < pu->table_count; i++) {
    fb_sheet *sheet = sheet_of(reader, function, pu->sheets[i]);
    if (!sheet)
      return;
    add_cells(sheet, cells, 1);
    cells += sheet->layout->cell_count;
  }
}

/* The cell of a total leaves out the counts of the record's entries. */
static void add_whole_function(fb_chunk_reader *reader, const fb_pu *pu, fb_function *function) {
  fb_cursor *cursor = fb_main_stream(reader);
  for (uint32_t i = 0; i < pu->table_count / FB_TABLES_PER_BYTE; i++)
    fb_get_index(cursor, 1);
  uint32_t state = fb_get_u32(cursor);
  if (state)
    add_all_cells(reader, pu, function);
  for (; state > 1 && !cursor->problem; state--) {
    uint32_t table = fb_get_index(cursor, pu->table_count);
    fb_sheet *sheet = cursor->problem ? NULL : sheet_of(reader, function, pu->sheets[table]);
    if (!sheet)
      return;
    uint32_t record = fb_get_index(cursor, sheet->layout->table.record_count);
    uint64_t sum = add_finding(reader, sheet, record, 0);
    if (sum && fb_has_total(sheet->layout->table.kind))
      add_weighted(&sheet->cells[record], sum, reader->weight);
  }
}

/* ---- Lean files and those of version 3 go table by table ---- */

static void add_table(fb_chunk_reader *reader, const fb_pu *pu, uint32_t index,
                      fb_function *function, uint64_t invocations) {
  fb_cursor *cursor = fb_main_stream(reader);
  uint32_t state = fb_get_index(fb_stream_from(&reader->part, FB_STREAM_STATES),
                                reader->is_plain ? 2 : UINT32_MAX);
  fb_sheet *sheet = state ? sheet_of(reader, function, pu->sheets[index]) : NULL;
  uint64_t *cells = sheet ? zeroed_cells(reader, sheet->layout->cell_count) : NULL;
  if (!cells)
    return;
  const fb_layout *layout = sheet->layout;
  for (size_t i = 0; reader->is_plain && i < layout->cell_count; i++)
    cells[i] = fb_get_number(cursor);
  if (!reader->is_plain)
    fb_get_cells(
        &reader->part,
        (fb_cell_shape){layout->cell_count, pu->graphs[index], invocations, &reader->known}, cells);
  fb_problem problem = fb_part_problem(&reader->part);
  if (problem)
    fb_refuse(cursor, problem);
  add_cells(sheet, cells, reader->weight);
  uint32_t count = reader->is_plain ? fb_get_u32(cursor) : state - 1;
  for (uint32_t next = 0; count && !cursor->problem; count--, next++) {
    next += fb_get_index(cursor, layout->table.record_count - next);
    bool has_total = fb_has_total(layout->table.kind) && !cursor->problem;
    uint64_t sum =
        add_finding(reader, sheet, next, has_total && !reader->is_plain ? cells[next] : 0);
    if (has_total && sum > cells[next])
      fb_refuse(cursor, "a record's entries exceed its total");
  }
}

/* A lean file has the blocks first. */
static void add_tables(fb_chunk_reader *reader, const fb_pu *pu, fb_function *function,
                       uint64_t invocations) {
  reader->known.size = 0;
  for (int early = 1; early >= 0; early--)
    for (uint32_t i = 0; i < pu->table_count; i++)
      if ((reader->is_plain || pu->graphs[i]) == early)
        add_table(reader, pu, i, function, invocations);
  fb_problem problem = fb_part_problem(&reader->part);
  if (problem)
    fb_refuse(fb_main_stream(reader), problem);
}

void fb_add_counts_of(fb_chunk_reader *reader, const fb_pu *pu, fb_function *function) {
  uint64_t invocations = fb_get_number(fb_stream_from(&reader->part, FB_STREAM_COUNTS));
  if (invocations)
    add_weighted(&function->invocations, invocations, reader->weight);
  if (reader->part.form.level == FB_PACK_NONE)
    add_whole_function(reader, pu, function);
  else
    add_tables(reader, pu, function, invocations);
}
