#include "merged/chunk_decode.h"

#include "merged/cell_codec.h"
#include "merged/lean_codec.h"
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

static fb_cursor *main_of(fb_chunk_reader *reader) {
  return reader->part.streams[FB_STREAM_MAIN];
}

static void get_tables(fb_chunk_reader *reader, fb_pu *pu) {
  fb_cursor *cursor = main_of(reader);
  fb_layout *layouts = fb_get_items(cursor, &pu->table_count, sizeof *layouts);
  pu->layouts = layouts;
  pu->sheets = (fb_sheet **)fb_expect_items(cursor, pu->table_count, sizeof(void *));
  pu->graphs = (const uint32_t **)fb_expect_items(cursor, pu->table_count, sizeof(void *));
  for (uint32_t i = 0; i < pu->table_count && !cursor->problem; i++) {
    layouts[i] = reader->part.form == FB_PART_SPLIT
                     ? fb_get_lean_layout(&reader->part, pu->identity.position)
                     : fb_get_layout(cursor, pu->identity.position);
    if (i && fb_compare_structures(&layouts[i - 1].table, &layouts[i].table) >= 0)
      fb_refuse(cursor, "a function's tables are out of order");
  }
}

void fb_get_layouts(fb_chunk_reader *reader, fb_chunk *chunk) {
  fb_cursor *cursor = main_of(reader);
  chunk->arena = cursor->arena;
  fb_pu *pus = fb_get_items(cursor, &chunk->pu_count, sizeof *pus);
  chunk->pus = pus;
  for (uint32_t i = 0; i < chunk->pu_count && !cursor->problem; i++) {
    pus[i].identity = reader->part.form == FB_PART_SPLIT ? fb_get_lean_identity(&reader->part)
                                                         : fb_get_identity(cursor);
    if (i && fb_compare_identities(&pus[i - 1].identity, &pus[i].identity) >= 0)
      fb_refuse(cursor, "a chunk's functions are out of order");
  }
  for (uint32_t i = 0; i < chunk->pu_count && !cursor->problem; i++)
    get_tables(reader, &pus[i]);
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

static void get_all_findings(fb_cursor *cursor, const fb_table *table, uint32_t count,
                             staged_sheet *sheet) {
  staged_findings *findings = count ? fb_expect_items(cursor, count, sizeof *findings) : NULL;
  sheet->findings = findings;
  sheet->finding_count = findings ? count : 0;
  for (uint32_t i = 0, next = 0; i < sheet->finding_count; i++) {
    findings[i].record = next + fb_get_index(cursor, table->record_count - next);
    if (cursor->problem)
      return;
    get_findings(cursor, table, sheet->cells, &findings[i]);
    next = findings[i].record + 1;
  }
}

static const uint64_t *get_plain_cells(fb_cursor *cursor, size_t count) {
  uint64_t *cells = fb_expect_items(cursor, count, sizeof *cells);
  for (size_t i = 0; cells && i < count; i++)
    cells[i] = fb_get_number(cursor);
  return cells;
}

static const uint64_t *get_cells(fb_chunk_reader *reader, const fb_chunk *chunk,
                                 const fb_staged *counts, uint32_t table) {
  const fb_layout *layout = &counts->pu->layouts[table];
  if (reader->is_plain)
    return get_plain_cells(main_of(reader), layout->cell_count);
  const uint32_t **graph = &counts->pu->graphs[table];
  if (layout->table.kind == FB_BLOCK && !*graph) {
    *graph = fb_make_graph(chunk->arena, layout);
    if (!*graph)
      return NULL;
  }
  return fb_get_cells(&reader->part, (fb_cell_shape){layout->cell_count, *graph,
                                                     counts->invocations, &reader->known});
}

static void get_sheet(fb_chunk_reader *reader, const fb_chunk *chunk, fb_staged *counts,
                      uint32_t table) {
  fb_cursor *cursor = main_of(reader);
  uint32_t state =
      fb_get_index(reader->part.streams[FB_STREAM_STATES], reader->is_plain ? 2 : UINT32_MAX);
  if (!state)
    return;
  const uint64_t *cells = get_cells(reader, chunk, counts, table);
  staged_sheet *sheet = cells ? fb_arena_array(cursor->arena, 1, sizeof *sheet) : NULL;
  if (!sheet) {
    fb_problem problem = fb_part_problem(&reader->part);
    fb_refuse(cursor, problem ? problem : fb_no_memory);
    return;
  }
  *sheet = (staged_sheet){.next = counts->sheets, .table = table, .cells = cells};
  counts->sheets = sheet;
  get_all_findings(cursor, &counts->pu->layouts[table].table,
                   reader->is_plain ? fb_get_u32(cursor) : state - 1, sheet);
}

static void get_counts(fb_chunk_reader *reader, const fb_chunk *chunk, fb_staged *counts,
                       fb_staged **staged) {
  counts->next = *staged;
  *staged = counts;
  counts->invocations = fb_get_number(reader->part.streams[FB_STREAM_COUNTS]);
  reader->known.size = 0;
  const fb_pu *pu = counts->pu;
  for (int early = 1; early >= 0; early--)
    for (uint32_t i = 0; i < pu->table_count && !main_of(reader)->problem; i++)
      if ((reader->is_plain || pu->layouts[i].table.kind == FB_BLOCK) == early)
        get_sheet(reader, chunk, counts, i);
  if (reader->part.streams[FB_STREAM_STATES]->problem)
    fb_refuse(main_of(reader), reader->part.streams[FB_STREAM_STATES]->problem);
}

void fb_get_counts(fb_chunk_reader *reader, const fb_chunk *chunk, fb_staged **staged) {
  fb_staged *counts =
      fb_expect_items(reader->part.streams[FB_STREAM_COUNTS], chunk->pu_count, sizeof *counts);
  for (uint32_t i = 0; counts && i < chunk->pu_count; i++) {
    counts[i].pu = &chunk->pus[i];
    get_counts(reader, chunk, &counts[i], staged);
  }
}

/* `checksums` has, for each string, the checksum that it last had as a caller. */
static fb_frame get_frame(fb_chunk_reader *reader, uint64_t *checksums) {
  fb_cursor *cursor = main_of(reader);
  fb_frame frame = {0};
  if (reader->is_plain) {
    frame.caller = fb_get_string(cursor);
    frame.caller_checksum = fb_get_fixed(cursor);
    frame.call = fb_get_u32(cursor);
    return frame;
  }
  uint64_t *checksum = &checksums[fb_get_name(&reader->part, &frame.caller)];
  uint64_t code = fb_get_number(cursor);
  if (code / 2 > UINT32_MAX)
    fb_refuse(cursor, "a call's number is out of range");
  if (code % 2)
    *checksum = fb_get_hash(&reader->part);
  frame.caller_checksum = *checksum;
  frame.call = (uint32_t)(code / 2);
  return frame;
}

void fb_get_copies(fb_chunk_reader *reader, const fb_chunk *chunk, fb_staged **staged) {
  fb_cursor *cursor = main_of(reader);
  if (cursor->problem)
    return;
  uint64_t *checksums =
      fb_arena_array(cursor->arena, (size_t)cursor->string_count + 1, sizeof *checksums);
  if (!checksums)
    fb_refuse(cursor, fb_no_memory);
  for (uint32_t i = 0; checksums && i < chunk->pu_count; i++) {
    uint32_t count = 0;
    fb_staged *copies = fb_get_items(cursor, &count, sizeof *copies);
    for (fb_staged *copy = copies; count--; copy++) {
      fb_frame *stack = fb_get_items(cursor, &copy->depth, sizeof *stack);
      for (uint32_t j = 0; j < copy->depth; j++)
        stack[j] = get_frame(reader, checksums);
      if (!copy->depth)
        fb_refuse(cursor, "an inlined copy has no stack");
      copy->pu = &chunk->pus[i];
      copy->stack = stack;
      get_counts(reader, chunk, copy, staged);
    }
  }
}

static bool bind(fb_store *store, fb_pu *pu) {
  fb_store_lock(store);
  fb_function *function = fb_store_function(store, &pu->identity);
  for (uint32_t i = 0; function && i < pu->table_count; i++) {
    pu->sheets[i] = fb_store_sheet(store, function, &pu->layouts[i]);
    if (!pu->sheets[i])
      function = NULL;
  }
  fb_store_unlock(store);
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
  uint64_t *sums = sheet->cells;
  const uint64_t *cells = staged->cells;
  for (size_t i = 0; i < cell_count; i++)
    sums[i] = fb_add_counts(sums[i], weight == 1 ? cells[i] : fb_scale_count(cells[i], weight));
  for (uint32_t i = 0; i < staged->finding_count; i++)
    if (!add_findings(store, sheet, &staged->findings[i], weight))
      return false;
  return true;
}

/* The files of a build mostly have the same copies in the same order, which saves a look-up. */
static fb_function *find_copy(fb_store *store, const fb_staged *counts, fb_function *last) {
  fb_function *original = counts->pu->function;
  if (!last || last->original != original)
    last = original;
  if (!last->follower || !fb_has_stack(last->follower, counts->stack, counts->depth))
    last->follower = fb_store_copy(store, original, counts->stack, counts->depth);
  return last->follower;
}

/* *last is the function or copy that was added to before, and becomes this one. */
static bool add_counts(fb_store *store, const fb_staged *counts, uint64_t weight,
                       fb_function **last) {
  fb_pu *pu = counts->pu;
  if (!pu->function && !bind(store, pu))
    return false;
  fb_function *function = counts->depth ? find_copy(store, counts, *last) : pu->function;
  *last = function;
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
  for (fb_function *last = NULL; staged; staged = staged->next)
    if (!add_counts(store, staged, weight, &last))
      return false;
  return true;
}
