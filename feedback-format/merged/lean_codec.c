#include "merged/lean_codec.h"

#include "model/table_codec.h"

/* A block has one code for its number of edges and for whether the first leads to the next block.
 * Each other edge has 0 if it leads where the last long edge did, and otherwise its step. */
enum { LONGEST_SHORT_STEP = 3 };

/* How a table is written. Most have records that are all alike, so one stands for them all. */
enum { TABLE_PLAIN, TABLE_UNIFORM, TABLE_GRAPH, TABLE_FORMS };

/* Uniform tables are limited to this, so that their memory stays in proportion to their bytes. */
enum { MOST_UNIFORM_RECORDS = 64 };

void fb_put_lean_identity(fb_part_writer *writer, const fb_identity *identity) {
  fb_put_name(writer, identity->name);
  fb_put_hash(writer, identity->checksum);
  fb_put_string(&writer->encoder, identity->position.file);
  fb_put_number(&writer->encoder.body, identity->position.line);
  fb_put_number(&writer->encoder.body, identity->unit);
  fb_put_number(&writer->encoder.body, identity->flags);
}

fb_identity fb_get_lean_identity(fb_part_reader *reader) {
  fb_cursor *main = reader->streams[FB_STREAM_MAIN];
  fb_identity identity = {0};
  fb_get_name(reader, &identity.name);
  identity.checksum = fb_get_hash(reader);
  identity.position.file = fb_get_string(main);
  identity.position.line = fb_get_u32(main);
  identity.unit = fb_get_number(main);
  identity.flags = fb_get_identity_flags(main);
  return identity;
}

static bool is_long(int64_t step) {
  return step > LONGEST_SHORT_STEP || step < -LONGEST_SHORT_STEP;
}

static void put_graph(fb_buffer *out, const fb_table *table) {
  fb_put_number(out, table->record_count);
  int64_t far_target = 0;
  for (uint32_t i = 0; i < table->record_count; i++) {
    const fb_record *block = &table->records[i];
    bool falls = block->entry_count && block->entries->value == i + 1;
    fb_put_number(out, 2 * (uint64_t)block->entry_count + falls);
    for (uint32_t j = falls; j < block->entry_count; j++) {
      int64_t target = block->entries[j].value;
      int64_t step = target - i;
      fb_put_signed(out, target == far_target ? 0 : step + (step >= 0));
      far_target = is_long(step) ? target : far_target;
    }
  }
}

static fb_layout get_graph(fb_cursor *in, fb_position position) {
  fb_layout layout = {.table.kind = FB_BLOCK};
  fb_record *blocks = fb_get_items(in, &layout.table.record_count, sizeof *blocks);
  layout.table.records = blocks;
  uint64_t far_target = 0;
  for (uint32_t i = 0; i < layout.table.record_count; i++) {
    uint32_t code = fb_get_u32(in);
    fb_entry *edges = fb_expect_dense_items(in, code / 2, sizeof *edges, 2);
    if (!edges)
      return (fb_layout){0};
    blocks[i] = (fb_record){.position = position,
                            .name = fb_no_text,
                            .count_count = 1,
                            .entry_count = code / 2,
                            .entries = edges};
    layout.cell_count += fb_cell_count(&blocks[i]);
    for (uint32_t j = 0; j < code / 2; j++) {
      int64_t step = j < code % 2 ? 2 : fb_get_signed(in);
      uint64_t target = step ? i + (uint64_t)step - (step > 0) : far_target;
      if (target >= layout.table.record_count)
        fb_refuse(in, "an edge leads to a block that does not exist");
      far_target = is_long((int64_t)(target - i)) ? target : far_target;
      edges[j] = (fb_entry){(int64_t)target, fb_no_text, fb_no_text, 0};
    }
  }
  return layout;
}

/* Whether these are blocks that have nothing but their edges. */
static bool is_bare_graph(const fb_table *table, fb_position origin) {
  bool is_bare = table->kind == FB_BLOCK;
  for (uint32_t i = 0; is_bare && i < table->record_count; i++) {
    const fb_record *block = &table->records[i];
    is_bare = !block->fingerprint && !*block->name && !block->flags && !block->size &&
              !block->line_count && !fb_compare_positions(&block->position, &origin);
    for (uint32_t j = 0; j < block->entry_count; j++)
      is_bare &= !*block->entries[j].name && !*block->entries[j].file;
  }
  return is_bare;
}

static bool is_uniform(const fb_table *table) {
  fb_table first = {table->kind, 1, 0, table->records};
  for (uint32_t i = 1; i < table->record_count; i++) {
    fb_table other = {table->kind, 1, 0, &table->records[i]};
    if (other.records->flags != first.records->flags || fb_compare_structures(&first, &other) ||
        fb_compare_descriptions(&first, &other))
      return false;
  }
  return table->kind != FB_BLOCK && table->record_count &&
         table->record_count <= MOST_UNIFORM_RECORDS;
}

void fb_put_lean_layout(fb_part_writer *writer, const fb_table *table, fb_position origin) {
  fb_buffer *main = &writer->encoder.body;
  if (is_bare_graph(table, origin)) {
    fb_put_number(main, TABLE_GRAPH);
    fb_put_hash(writer, table->shape);
    put_graph(fb_stream_to(writer, FB_STREAM_GRAPHS), table);
  } else if (is_uniform(table)) {
    fb_put_number(main, TABLE_UNIFORM);
    fb_put_number(fb_stream_to(writer, FB_STREAM_COUNTS), table->record_count);
    fb_put_layout(&writer->encoder, &(fb_table){table->kind, 1, table->shape, table->records},
                  origin);
  } else {
    fb_put_number(main, TABLE_PLAIN);
    fb_put_layout(&writer->encoder, table, origin);
  }
}

static fb_layout get_uniform(fb_part_reader *reader, fb_position origin) {
  fb_cursor *main = reader->streams[FB_STREAM_MAIN];
  uint32_t count = fb_get_index(reader->streams[FB_STREAM_COUNTS], MOST_UNIFORM_RECORDS + 1);
  fb_layout layout = fb_get_layout(main, origin);
  if (layout.table.record_count != 1 || layout.table.kind == FB_BLOCK)
    fb_refuse(main, "a table repeats something other than one site");
  fb_record *records =
      fb_expect_dense_items(main, count, sizeof *records, MOST_UNIFORM_RECORDS + 1);
  if (!records)
    return (fb_layout){0};
  for (uint32_t i = 0; i < count; i++)
    records[i] = *layout.table.records;
  layout.table.records = records;
  layout.table.record_count = count;
  layout.cell_count *= count;
  return layout;
}

fb_layout fb_get_lean_layout(fb_part_reader *reader, fb_position origin) {
  fb_cursor *main = reader->streams[FB_STREAM_MAIN];
  uint32_t form = fb_get_index(main, TABLE_FORMS);
  if (form != TABLE_GRAPH)
    return form == TABLE_UNIFORM ? get_uniform(reader, origin) : fb_get_layout(main, origin);
  uint64_t shape = fb_get_hash(reader);
  fb_cursor *graphs = reader->streams[FB_STREAM_GRAPHS];
  fb_layout layout = get_graph(graphs, origin);
  layout.table.shape = shape;
  if (!graphs->problem)
    return layout;
  fb_refuse(main, graphs->problem);
  return (fb_layout){0};
}
