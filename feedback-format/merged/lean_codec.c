#include "merged/lean_codec.h"

#include "abi/lean_abi.h"
#include "merged/graph_codec.h"
#include "model/table_codec.h"

#include <string.h>

/* How a table is written. Most have records that are all alike, so one stands for them all. A
 * marked graph has fingerprints. */
enum { TABLE_PLAIN, TABLE_UNIFORM, TABLE_GRAPH, TABLE_MARKED_GRAPH, TABLE_FORMS };

/* Uniform tables are limited to this, so that their memory stays in proportion to their bytes. */
enum { MOST_UNIFORM_RECORDS = 64 };

/* Names are sorted, so each is written as what it adds to the start of the one before. The limit
 * keeps their memory in proportion to their bytes. */
enum { MOST_SHARED_BYTES = 1023 };

static void put_sorted_name(fb_part_writer *writer, const char *name, const char *before) {
  size_t shared = 0;
  while (shared < MOST_SHARED_BYTES && name[shared] && name[shared] == before[shared])
    shared++;
  fb_put_number(fb_stream_to(writer, FB_STREAM_NAMES), shared);
  fb_put_bytes(fb_stream_to(writer, FB_STREAM_TEXT), name + shared, strlen(name + shared) + 1);
}

static const char *get_sorted_name(fb_part_reader *reader, fb_string_pool *pool,
                                   const char *before) {
  size_t shared =
      fb_get_index(fb_stream_from(reader, FB_STREAM_NAMES), strnlen(before, MOST_SHARED_BYTES) + 1);
  fb_cursor *text = fb_stream_from(reader, FB_STREAM_TEXT);
  size_t left = (size_t)(text->end - text->next);
  size_t length = left ? strnlen((const char *)text->next, left) : 0;
  if (length == left) {
    fb_refuse(text, "a name has no end");
    return fb_no_text;
  }
  char *whole = fb_arena_array(text->arena, shared + length + 1, 1);
  if (whole) {
    memcpy(whole, before, shared);
    memcpy(whole + shared, text->next, length + 1);
  }
  text->next += length + 1;
  const char *name = whole ? fb_intern(pool, whole) : NULL;
  if (!name)
    fb_refuse(text, fb_no_memory);
  return name ? name : fb_no_text;
}

void fb_put_lean_identity(fb_part_writer *writer, const fb_identity *identity, const char *before) {
  put_sorted_name(writer, identity->name, before);
  fb_put_hash(writer, identity->checksum);
  fb_put_string(&writer->encoder, identity->position.file);
  fb_put_number(&writer->encoder.body, identity->position.line);
  fb_put_number(&writer->encoder.body, identity->unit);
  fb_put_number(&writer->encoder.body, identity->flags);
}

fb_identity fb_get_lean_identity(fb_part_reader *reader, fb_string_pool *pool, const char *before) {
  fb_cursor *main = fb_stream_from(reader, FB_STREAM_MAIN);
  fb_identity identity = {.name = get_sorted_name(reader, pool, before)};
  identity.checksum = fb_get_hash(reader);
  identity.position.file = fb_get_string(main);
  identity.position.line = fb_get_u32(main);
  identity.unit = fb_get_number(main);
  identity.flags = fb_get_identity_flags(main);
  fb_problem problem = fb_part_problem(reader);
  if (problem)
    fb_refuse(main, problem);
  return identity;
}

/* Returns TABLE_PLAIN unless these are blocks that have nothing but their edges, a short shape and
 * short fingerprints. */
static unsigned form_of_graph(const fb_table *table, fb_position origin) {
  bool is_bare = table->kind == FB_BLOCK && table->shape <= INSTR_LEAN_BLOCK_MASK;
  uint64_t any_fingerprint = 0;
  for (uint32_t i = 0; is_bare && i < table->record_count; i++) {
    const fb_record *block = &table->records[i];
    any_fingerprint |= block->fingerprint;
    is_bare = block->fingerprint <= (block->entry_count > 1 ? INSTR_LEAN_BLOCK_MASK : 0) &&
              !*block->name && !block->flags && !block->size && !block->line_count &&
              !fb_compare_positions(&block->position, &origin);
    for (uint32_t j = 0; j < block->entry_count; j++)
      is_bare &= !*block->entries[j].name && !*block->entries[j].file;
  }
  if (!is_bare)
    return TABLE_PLAIN;
  return any_fingerprint ? TABLE_MARKED_GRAPH : TABLE_GRAPH;
}

static void put_fingerprints(fb_buffer *out, const fb_table *blocks) {
  for (uint32_t i = 0; i < blocks->record_count; i++)
    if (blocks->records[i].entry_count > 1)
      fb_put_bytes(out, &blocks->records[i].fingerprint, 1);
}

static void get_fingerprints(fb_cursor *in, const fb_table *blocks) {
  for (uint32_t i = 0; i < blocks->record_count; i++)
    if (blocks->records[i].entry_count > 1)
      ((fb_record *)blocks->records)[i].fingerprint = fb_get_little_endian(in, 1);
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
  unsigned form = form_of_graph(table, origin);
  if (form != TABLE_PLAIN && fb_put_graph(fb_stream_to(writer, FB_STREAM_GRAPHS), table)) {
    fb_put_number(main, form);
    fb_put_bytes(fb_stream_to(writer, FB_STREAM_HASHES), &table->shape, 1);
    if (form == TABLE_MARKED_GRAPH)
      put_fingerprints(fb_stream_to(writer, FB_STREAM_CELLS), table);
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
  fb_cursor *main = fb_stream_from(reader, FB_STREAM_MAIN);
  uint32_t count = fb_get_index(fb_stream_from(reader, FB_STREAM_COUNTS), MOST_UNIFORM_RECORDS + 1);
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
  fb_cursor *main = fb_stream_from(reader, FB_STREAM_MAIN);
  uint32_t form = fb_get_index(main, TABLE_FORMS);
  if (form < TABLE_GRAPH)
    return form == TABLE_UNIFORM ? get_uniform(reader, origin) : fb_get_layout(main, origin);
  uint64_t shape = fb_get_little_endian(fb_stream_from(reader, FB_STREAM_HASHES), 1);
  fb_cursor *graphs = fb_stream_from(reader, FB_STREAM_GRAPHS);
  fb_layout layout = fb_get_graph(graphs, origin);
  layout.table.shape = shape;
  if (form == TABLE_MARKED_GRAPH)
    get_fingerprints(fb_stream_from(reader, FB_STREAM_CELLS), &layout.table);
  if (!graphs->problem)
    return layout;
  fb_refuse(main, graphs->problem);
  return (fb_layout){0};
}
