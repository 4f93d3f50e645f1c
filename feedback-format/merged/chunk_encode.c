#include "merged/chunk_encode.h"

#include "merged/cell_codec.h"
#include "merged/lean_codec.h"
#include "merged/sparse_cells.h"
#include "model/table_codec.h"

typedef struct {
  fb_part_writer part;
  fb_function_list chunk;
  fb_arena graphs;
  fb_buffer known;
  fb_buffer cells;
  fb_buffer checksums; /* By a caller's number in the string table, the one last written for it. */
} encoding;

/* A record's last entry mostly has all the rest of its total, which a lean file writes as 0. */
static void put_findings(fb_part_writer *out, const fb_sheet *sheet, uint32_t index) {
  fb_encoder *encoder = &out->encoder;
  uint64_t rest =
      fb_is_split(out->form) && fb_has_total(sheet->layout->table.kind) ? sheet->cells[index] : 0;
  const fb_entry_list *list = &sheet->findings[index].entries;
  fb_put_number(&encoder->body, fb_gained_flags(sheet, index));
  fb_put_number(&encoder->body, list->count);
  for (size_t i = 0; i < list->count; i++) {
    fb_put_entry(encoder, &list->entries[i]);
    uint64_t count = list->entries[i].count;
    fb_put_number(fb_stream_to(out, FB_STREAM_COUNTS), count == rest ? 0 : count);
    rest -= count < rest ? count : rest;
  }
}

static uint64_t count_findings(const fb_sheet *sheet) {
  uint64_t count = 0;
  for (uint32_t i = 0; sheet && sheet->findings && i < sheet->layout->table.record_count; i++)
    count += fb_has_findings(sheet, i);
  return count;
}

static void put_lean_sheet(encoding *out, const fb_sheet *sheet, uint64_t invocations) {
  bool ran = sheet && fb_sheet_ran(sheet);
  fb_put_number(fb_stream_to(&out->part, FB_STREAM_STATES), ran ? 1 + count_findings(sheet) : 0);
  if (!ran)
    return;
  const fb_layout *layout = sheet->layout;
  fb_cell_shape shape = {layout->cell_count, NULL, invocations, &out->known};
  if (layout->table.kind == FB_BLOCK) {
    fb_arena_reset(&out->graphs);
    shape.graph = fb_make_graph(&out->graphs, layout);
    out->part.encoder.body.failed |= !shape.graph;
  }
  fb_put_cells(&out->part, shape, sheet->cells);

  for (uint32_t i = 0, next = 0; sheet->findings && i < layout->table.record_count; i++) {
    if (!fb_has_findings(sheet, i))
      continue;
    fb_put_number(&out->part.encoder.body, i - next);
    put_findings(&out->part, sheet, i);
    next = i + 1;
  }
}

/* The blocks come first, because other tables refer to their counts. */
static void put_lean_sheets(encoding *out, const fb_function *function,
                            const fb_function *original) {
  out->known.size = 0;
  for (int blocks = 1; blocks >= 0; blocks--)
    for (const fb_sheet *own = original->sheets; own; own = own->next)
      if ((own->layout->table.kind == FB_BLOCK) == blocks)
        put_lean_sheet(out, fb_sheet_in(function, own), function->invocations);
}

/* A total is written less the counts of its record's entries, so no file can have it too low. */
static void gather_cells(fb_buffer *out, const fb_sheet *sheet, const fb_layout *layout) {
  size_t size = layout->cell_count * sizeof(uint64_t);
  uint64_t *cells = (uint64_t *)fb_buffer_extend(out, size);
  if (cells && !sheet)
    memset(cells, 0, size);
  if (!cells || !sheet)
    return;
  memcpy(cells, sheet->cells, size);
  for (size_t i = 0; sheet->findings && fb_has_total(layout->table.kind) && i < layout->cell_count;
       i++) {
    const fb_entry_list *list = &sheet->findings[i].entries;
    for (size_t j = 0; j < list->count; j++)
      cells[i] -= list->entries[j].count < cells[i] ? list->entries[j].count : cells[i];
  }
}

static void put_sheets(encoding *out, const fb_function *function, const fb_function *original) {
  fb_encoder *encoder = &out->part.encoder;
  for (size_t i = fb_sheet_count(original) / FB_TABLES_PER_BYTE; i; i--)
    fb_put_number(&encoder->body, 0);
  bool ran = false;
  uint64_t finding_count = 0;
  for (const fb_sheet *sheet = function->sheets; sheet; sheet = sheet->next) {
    ran = ran || fb_sheet_ran(sheet);
    finding_count += count_findings(sheet);
  }
  fb_put_number(&encoder->body, ran + finding_count);
  if (!ran)
    return;
  out->cells.size = 0;
  for (const fb_sheet *own = original->sheets; own; own = own->next)
    gather_cells(&out->cells, fb_sheet_in(function, own), own->layout);
  encoder->body.failed |= out->cells.failed;
  fb_put_sparse_cells(&encoder->body, (const uint64_t *)out->cells.bytes,
                      out->cells.size / sizeof(uint64_t));

  uint32_t table = 0;
  for (const fb_sheet *own = original->sheets; finding_count && own; own = own->next, table++) {
    const fb_sheet *sheet = fb_sheet_in(function, own);
    for (uint32_t i = 0; sheet && sheet->findings && i < own->layout->table.record_count; i++) {
      if (!fb_has_findings(sheet, i))
        continue;
      fb_put_number(&encoder->body, table);
      fb_put_number(&encoder->body, i);
      put_findings(&out->part, sheet, i);
    }
  }
}

static void put_counts(encoding *out, const fb_function *function, const fb_function *original) {
  fb_put_number(fb_stream_to(&out->part, FB_STREAM_COUNTS), function->invocations);
  (fb_is_split(out->part.form) ? put_lean_sheets : put_sheets)(out, function, original);
}

/* Returns the index of the frame's caller in the chunk, plus 1, or 0 if it is not there. */
static size_t place_of_caller(const encoding *out, const fb_frame *frame) {
  fb_function_list named = fb_equal_range(out->chunk, fb_compare_name, frame->caller);
  for (size_t i = 0; i < named.count; i++)
    if (named.functions[i]->identity.checksum == frame->caller_checksum)
      return (size_t)(named.functions - out->chunk.functions) + i + 1;
  return 0;
}

static void put_frame(encoding *out, const fb_frame *frame) {
  if (fb_is_split(out->part.form)) {
    size_t place = place_of_caller(out, frame);
    fb_put_number(fb_stream_to(&out->part, FB_STREAM_PLACES), place);
    if (place) {
      fb_put_number(&out->part.encoder.body, frame->call);
      return;
    }
  }
  size_t number = fb_put_name(&out->part, frame->caller);
  while (out->checksums.size / sizeof(uint64_t) <= number && !out->checksums.failed)
    fb_put_fixed(&out->checksums, 0);
  out->part.encoder.body.failed |= out->checksums.failed;
  if (out->checksums.failed)
    return;
  uint64_t *last = (uint64_t *)out->checksums.bytes + number;
  bool is_new = *last != frame->caller_checksum;
  fb_put_number(&out->part.encoder.body, 2 * (uint64_t)frame->call + is_new);
  if (is_new)
    fb_put_hash(&out->part, frame->caller_checksum);
  *last = frame->caller_checksum;
}

static void put_copies(encoding *out, const fb_function *function) {
  fb_buffer *main = &out->part.encoder.body;
  fb_put_number(main, function->copy_count);
  for (size_t i = 0; i < function->copy_count; i++) {
    const fb_function *copy = function->copies[i];
    fb_put_number(main, copy->depth);
    for (size_t j = 0; j < copy->depth; j++)
      put_frame(out, &copy->stack[j]);
    put_counts(out, copy, function);
  }
}

static void put_layouts(fb_part_writer *out, const fb_function *const *functions, size_t count) {
  bool is_lean = fb_is_split(out->form);
  fb_put_number(&out->encoder.body, count);
  for (size_t i = 0; i < count; i++) {
    if (is_lean)
      fb_put_lean_identity(out, &functions[i]->identity, i ? functions[i - 1]->identity.name : "");
    else
      fb_put_identity(&out->encoder, &functions[i]->identity);
  }
  for (size_t i = 0; i < count; i++) {
    const fb_function *function = functions[i];
    fb_put_number(&out->encoder.body, fb_sheet_count(function));
    for (const fb_sheet *sheet = function->sheets; sheet; sheet = sheet->next) {
      if (is_lean)
        fb_put_lean_layout(out, &sheet->layout->table, function->identity.position);
      else
        fb_put_layout(&out->encoder, &sheet->layout->table, function->identity.position);
    }
  }
}

void fb_encode_part(const fb_function *const *functions, size_t count, size_t part, bool is_lean,
                    fb_buffer *out) {
  encoding state = {.part.form = fb_form_of_part(part, FB_MERGED_VERSION, is_lean),
                    .chunk = {(fb_function **)functions, count}};
  if (part == FB_PART_LAYOUTS)
    put_layouts(&state.part, functions, count);
  for (size_t i = 0; part == FB_PART_COUNTS && i < count; i++)
    put_counts(&state, functions[i], functions[i]);
  for (size_t i = 0; part == FB_PART_COPIES && i < count; i++)
    put_copies(&state, functions[i]);
  fb_finish_part(&state.part, out);
  fb_arena_free(&state.graphs);
  fb_buffer_free(&state.known);
  fb_buffer_free(&state.cells);
  fb_buffer_free(&state.checksums);
}
