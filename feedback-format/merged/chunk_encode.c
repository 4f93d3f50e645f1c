#include "merged/chunk_encode.h"

#include "merged/cell_codec.h"
#include "merged/lean_codec.h"
#include "model/table_codec.h"

typedef struct {
  fb_part_writer part;
  fb_arena graphs;
  fb_buffer known;
  fb_buffer checksums; /* By a caller's number in the string table, the one last written for it. */
} encoding;

static void put_findings(fb_encoder *encoder, const fb_sheet *sheet, uint32_t index) {
  const fb_entry_list *list = &sheet->findings[index].entries;
  fb_put_number(&encoder->body, fb_gained_flags(sheet, index));
  fb_put_number(&encoder->body, list->count);
  for (size_t i = 0; i < list->count; i++) {
    fb_put_entry(encoder, &list->entries[i]);
    fb_put_number(&encoder->body, list->entries[i].count);
  }
}

static void put_sheet(encoding *out, const fb_sheet *sheet, uint64_t invocations) {
  fb_buffer *states = fb_stream_to(&out->part, FB_STREAM_STATES);
  if (!sheet || !fb_sheet_ran(sheet)) {
    fb_put_number(states, 0);
    return;
  }
  const fb_layout *layout = sheet->layout;
  uint32_t record_count = sheet->findings ? layout->table.record_count : 0;
  uint64_t finding_count = 0;
  for (uint32_t i = 0; i < record_count; i++)
    finding_count += fb_has_findings(sheet, i);
  fb_put_number(states, 1 + finding_count);

  fb_cell_shape shape = {layout->cell_count, NULL, invocations, &out->known};
  if (layout->table.kind == FB_BLOCK) {
    fb_arena_reset(&out->graphs);
    shape.graph = fb_make_graph(&out->graphs, layout);
    states->failed |= !shape.graph;
  }
  fb_put_cells(&out->part, shape, sheet->cells);

  for (uint32_t i = 0, next = 0; i < record_count; i++) {
    if (!fb_has_findings(sheet, i))
      continue;
    fb_put_number(&out->part.encoder.body, i - next);
    put_findings(&out->part.encoder, sheet, i);
    next = i + 1;
  }
}

/* The blocks come first, because other tables refer to their counts. */
static void put_counts(encoding *out, const fb_function *function, const fb_function *original) {
  fb_put_number(fb_stream_to(&out->part, FB_STREAM_COUNTS), function->invocations);
  out->known.size = 0;
  for (int blocks = 1; blocks >= 0; blocks--)
    for (const fb_sheet *own = original->sheets; own; own = own->next)
      if ((own->layout->table.kind == FB_BLOCK) == blocks)
        put_sheet(out, fb_sheet_in(function, own), function->invocations);
}

static void put_frame(encoding *out, const fb_frame *frame) {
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
  bool is_lean = out->form == FB_PART_SPLIT;
  fb_put_number(&out->encoder.body, count);
  for (size_t i = 0; i < count; i++) {
    if (is_lean)
      fb_put_lean_identity(out, &functions[i]->identity);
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
  encoding state = {.part.form = fb_form_of_part(part, FB_MERGED_VERSION, is_lean)};
  if (part == FB_PART_LAYOUTS)
    put_layouts(&state.part, functions, count);
  for (size_t i = 0; part == FB_PART_COUNTS && i < count; i++)
    put_counts(&state, functions[i], functions[i]);
  for (size_t i = 0; part == FB_PART_COPIES && i < count; i++)
    put_copies(&state, functions[i]);
  fb_finish_part(&state.part, out);
  fb_arena_free(&state.graphs);
  fb_buffer_free(&state.known);
  fb_buffer_free(&state.checksums);
}
