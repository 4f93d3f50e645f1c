#include "merged/chunk_decode.h"

#include "merged/cell_codec.h"
#include "merged/lean_codec.h"
#include "model/table_codec.h"

static void get_pu_layouts(fb_chunk_reader *reader, fb_pu_layouts *pu) {
  fb_cursor *cursor = fb_main_stream(reader);
  fb_layout *layouts = fb_get_items(cursor, &pu->table_count, sizeof *layouts);
  pu->layouts = layouts;
  for (uint32_t i = 0; i < pu->table_count && !cursor->problem; i++) {
    layouts[i] = fb_is_split(reader->part.form)
                     ? fb_get_lean_layout(&reader->part, pu->identity.position)
                     : fb_get_layout(cursor, pu->identity.position);
    if (i && fb_compare_structures(&layouts[i - 1].table, &layouts[i].table) >= 0)
      fb_refuse(cursor, "a function's tables are out of order");
  }
}

const fb_pu_layouts *fb_get_layouts(fb_chunk_reader *reader, uint32_t *count) {
  fb_cursor *cursor = fb_main_stream(reader);
  fb_pu_layouts *pus = fb_get_items(cursor, count, sizeof *pus);
  for (uint32_t i = 0; i < *count && !cursor->problem; i++) {
    const char *before = i ? pus[i - 1].identity.name : "";
    pus[i].identity = fb_is_split(reader->part.form)
                          ? fb_get_lean_identity(&reader->part, &reader->store->pool, before)
                          : fb_get_identity(cursor);
    if (i && fb_compare_identities(&pus[i - 1].identity, &pus[i].identity) >= 0)
      fb_refuse(cursor, "a chunk's functions are out of order");
  }
  for (uint32_t i = 0; i < *count && !cursor->problem; i++)
    get_pu_layouts(reader, &pus[i]);
  return pus;
}

static bool bind_tables(fb_store *store, const fb_pu_layouts *from, fb_pu *pu) {
  pu->function = fb_store_function(store, &from->identity);
  if (!pu->function || !fb_store_reserve(store, pu->function, pu->cell_count))
    return false;
  pu->fills_block = pu->function->block && pu->cell_count == pu->function->block_size;
  size_t offset = 0;
  for (uint32_t i = 0; i < pu->table_count; offset += from->layouts[i++].cell_count) {
    pu->sheets[i] = fb_store_sheet(store, pu->function, &from->layouts[i]);
    if (!pu->sheets[i])
      return false;
    pu->fills_block &= pu->sheets[i]->block_offset == offset;
  }
  return true;
}

bool fb_bind_pu(fb_chunk_reader *reader, const fb_pu_layouts *from, fb_arena *arena, fb_pu *pu) {
  pu->table_count = from->table_count;
  pu->sheets = (fb_sheet **)fb_arena_array(arena, pu->table_count, sizeof(void *));
  pu->graphs = (const uint32_t **)fb_arena_array(arena, pu->table_count, sizeof(void *));
  if (!pu->sheets || !pu->graphs)
    return false;
  for (uint32_t i = 0; i < pu->table_count; i++) {
    pu->cell_count += from->layouts[i].cell_count;
    if (!fb_is_split(reader->part.form) || from->layouts[i].table.kind != FB_BLOCK)
      continue;
    pu->graphs[i] = fb_make_graph(arena, &from->layouts[i]);
    if (!pu->graphs[i])
      return false;
  }
  return bind_tables(reader->store, from, pu);
}

fb_function_list fb_list_functions(const fb_chunk *chunk, fb_arena *arena) {
  fb_function **functions = (fb_function **)fb_arena_array(arena, chunk->pu_count, sizeof(void *));
  for (uint32_t i = 0; functions && i < chunk->pu_count; i++)
    functions[i] = chunk->pus[i].function;
  return (fb_function_list){functions, chunk->pu_count};
}

void fb_add_functions(fb_chunk_reader *reader, const fb_chunk *chunk) {
  fb_cursor *cursor = fb_main_stream(reader);
  for (uint32_t i = 0; i < chunk->pu_count && !cursor->problem; i++)
    fb_add_counts_of(reader, &chunk->pus[i], chunk->pus[i].function);
}

/* `checksums` has, for each string, the checksum that it last had as a caller. */
static void get_frame(fb_chunk_reader *reader, const fb_chunk *chunk, uint64_t *checksums,
                      fb_frame *frame) {
  fb_cursor *cursor = fb_main_stream(reader);
  if (reader->is_plain) {
    frame->caller = fb_get_string(cursor);
    frame->caller_checksum = fb_get_fixed(cursor);
    frame->call = fb_get_u32(cursor);
    return;
  }
  uint32_t place = fb_is_split(reader->part.form)
                       ? fb_get_index(fb_stream_from(&reader->part, FB_STREAM_PLACES),
                                      (uint64_t)chunk->pu_count + 1)
                       : 0;
  if (place) {
    const fb_identity *caller = &chunk->pus[place - 1].function->identity;
    *frame = (fb_frame){
        .caller = caller->name, .caller_checksum = caller->checksum, .call = fb_get_u32(cursor)};
    return;
  }
  uint64_t *checksum = &checksums[fb_get_name(&reader->part, &frame->caller)];
  uint64_t code = fb_get_number(cursor);
  if (code / 2 > UINT32_MAX)
    fb_refuse(cursor, "a call's number is out of range");
  if (code % 2)
    *checksum = fb_get_hash(&reader->part);
  frame->caller_checksum = *checksum;
  frame->call = (uint32_t)(code / 2);
}

/* Reads a copy's stack. The files of a build mostly have the same copies in the same order, so the
 * one that followed `last` before is tried first. Returns NULL after a problem. */
static fb_function *get_copy(fb_chunk_reader *reader, const fb_chunk *chunk, fb_function *original,
                             fb_function *last, uint64_t *checksums) {
  fb_cursor *cursor = fb_main_stream(reader);
  uint32_t depth = fb_get_index(cursor, (uint64_t)(cursor->end - cursor->next));
  reader->stack.size = 0;
  fb_frame *stack = (fb_frame *)fb_buffer_extend(&reader->stack, depth * sizeof *stack);
  if (!depth || !stack)
    fb_refuse(cursor, stack ? "an inlined copy has no stack" : fb_no_memory);
  for (uint32_t i = 0; stack && i < depth; i++)
    get_frame(reader, chunk, checksums, &stack[i]);
  if (cursor->problem)
    return NULL;
  if (!last->follower || !fb_has_stack(last->follower, stack, depth))
    last->follower = fb_store_copy(reader->store, original, stack, depth);
  if (!last->follower)
    fb_refuse(cursor, fb_no_memory);
  return last->follower;
}

void fb_add_copies(fb_chunk_reader *reader, const fb_chunk *chunk) {
  fb_cursor *cursor = fb_main_stream(reader);
  if (cursor->problem)
    return;
  uint64_t *checksums =
      fb_arena_array(cursor->arena, (size_t)cursor->string_count + 1, sizeof *checksums);
  if (!checksums)
    fb_refuse(cursor, fb_no_memory);
  for (uint32_t i = 0; checksums && i < chunk->pu_count; i++) {
    const fb_pu *pu = &chunk->pus[i];
    fb_function *copy = pu->function;
    for (uint32_t count = fb_get_u32(cursor); count && copy; count--) {
      copy = get_copy(reader, chunk, pu->function, copy, checksums);
      if (copy)
        fb_add_counts_of(reader, pu, copy);
    }
  }
}

void fb_chunk_reader_free(fb_chunk_reader *reader) {
  fb_part_reader_free(&reader->part);
  fb_buffer_free(&reader->known);
  fb_buffer_free(&reader->cells);
  fb_buffer_free(&reader->stack);
}
