#include "merged/streams.h"

#include "abi/lean_abi.h"
#include "support/compress.h"

enum { SHORT_HASH_BITS = 8 * INSTR_LEAN_HASH_BYTES };

/* Strings are numbered as they first occur, so a new name is mostly one step beyond the last. */
size_t fb_put_name(fb_part_writer *writer, const char *name) {
  size_t number = fb_string_number(&writer->encoder, name);
  fb_put_signed(fb_stream_to(writer, FB_STREAM_NAMES), (int64_t)(number - writer->last_name));
  if (number > writer->last_name)
    writer->last_name = number;
  return number;
}

uint32_t fb_get_name(fb_part_reader *reader, const char **name) {
  fb_cursor *main = reader->streams[FB_STREAM_MAIN];
  uint64_t number = reader->last_name + (uint64_t)fb_get_signed(reader->streams[FB_STREAM_NAMES]);
  if (number > main->string_count) {
    fb_refuse(main, "a name is not in the string table");
    number = 0;
  }
  if (number > reader->last_name)
    reader->last_name = (uint32_t)number;
  *name = number ? main->strings[number - 1] : fb_no_text;
  return (uint32_t)number;
}

/* In a lean file the upper bits are 0, unless the function is foreign. */
void fb_put_hash(fb_part_writer *writer, uint64_t hash) {
  fb_buffer *out = fb_stream_to(writer, FB_STREAM_HASHES);
  if (writer->form != FB_PART_SPLIT) {
    fb_put_fixed(out, hash);
    return;
  }
  fb_put_bytes(out, &hash, INSTR_LEAN_HASH_BYTES);
  fb_put_number(fb_stream_to(writer, FB_STREAM_STATES), hash >> SHORT_HASH_BITS);
}

uint64_t fb_get_hash(fb_part_reader *reader) {
  fb_cursor *in = reader->streams[FB_STREAM_HASHES];
  if (reader->form != FB_PART_SPLIT)
    return fb_get_fixed(in);
  uint64_t low = fb_get_little_endian(in, INSTR_LEAN_HASH_BYTES);
  return low | fb_get_number(reader->streams[FB_STREAM_STATES]) << SHORT_HASH_BITS;
}

void fb_put_sized_pack(fb_buffer *out, fb_buffer *raw) {
  fb_buffer pack = {.failed = raw->failed};
  if (raw->size)
    fb_pack(&pack, raw, FB_PACK_SMALLEST);
  fb_put_number(out, pack.size);
  fb_put_buffer(out, &pack);
  fb_buffer_free(&pack);
  fb_buffer_free(raw);
}

void fb_get_sized_pack(fb_cursor *in, fb_buffer *raw) {
  uint64_t size = fb_get_number(in);
  raw->size = 0;
  if (size > (uint64_t)(in->end - in->next)) {
    fb_refuse(in, "a stream lies outside its chunk");
  } else if (size) {
    fb_problem problem = fb_unpack(in->next, size, raw);
    in->next += size;
    if (problem)
      fb_refuse(in, problem);
  }
}

void fb_finish_part(fb_part_writer *writer, fb_buffer *out) {
  if (writer->form == FB_PART_STORED) {
    fb_encoder_finish(&writer->encoder, out);
  } else if (writer->form == FB_PART_PACKED) {
    fb_pack_encoder(out, &writer->encoder, FB_PACK_SMALL);
  } else {
    writer->others[FB_STREAM_MAIN] = writer->encoder.body;
    writer->encoder.body = (fb_buffer){0};
    fb_buffer strings = {0};
    fb_encoder_finish(&writer->encoder, &strings);
    fb_put_sized_pack(out, &strings);
    for (size_t i = 0; i < FB_STREAMS; i++)
      fb_put_sized_pack(out, &writer->others[i]);
  }
}

static void start_split_part(fb_part_reader *reader, fb_cursor part, fb_arena *arena,
                             fb_string_pool *pool) {
  fb_buffer *strings = &reader->inflated[FB_STREAMS];
  fb_get_sized_pack(&part, strings);
  for (size_t i = 0; i < FB_STREAMS; i++)
    fb_get_sized_pack(&part, &reader->inflated[i]);
  fb_cursor table = fb_cursor_finish(&part) ? part : fb_start_decoding(strings, arena, pool);
  bool is_sound = !fb_cursor_finish(&table);
  for (size_t i = 0; i < FB_STREAMS; i++) {
    const fb_buffer *stream = &reader->inflated[i];
    fb_cursor *cursor = reader->streams[i] = &reader->cursors[i];
    *cursor = table;
    if (is_sound && stream->size) {
      cursor->next = stream->bytes;
      cursor->end = stream->bytes + stream->size;
    }
  }
}

void fb_start_part(fb_part_reader *reader, fb_part_form form, const uint8_t *bytes, size_t size,
                   fb_arena *arena, fb_string_pool *pool) {
  reader->form = form;
  reader->last_name = 0;
  if (form == FB_PART_SPLIT) {
    start_split_part(reader, (fb_cursor){.next = bytes, .end = bytes + size}, arena, pool);
    return;
  }
  fb_buffer stored = {.bytes = (uint8_t *)bytes, .size = size};
  fb_buffer *raw = form == FB_PART_PACKED ? reader->inflated : &stored;
  fb_problem problem = form == FB_PART_PACKED ? fb_unpack(bytes, size, raw) : NULL;
  *reader->cursors =
      problem ? (fb_cursor){.problem = problem} : fb_start_decoding(raw, arena, pool);
  for (size_t i = 0; i < FB_STREAMS; i++)
    reader->streams[i] = reader->cursors;
}

fb_problem fb_part_problem(const fb_part_reader *reader) {
  fb_problem problem = NULL;
  for (size_t i = 0; i < FB_STREAMS && !problem; i++)
    problem = reader->streams[i]->problem;
  return problem;
}

fb_problem fb_end_part(fb_part_reader *reader) {
  fb_problem problem = fb_part_problem(reader);
  for (size_t i = 0; i < FB_STREAMS && !problem; i++)
    problem = fb_cursor_finish(reader->streams[i]);
  return problem;
}

void fb_part_reader_free(fb_part_reader *reader) {
  for (size_t i = 0; i <= FB_STREAMS; i++)
    fb_buffer_free(&reader->inflated[i]);
}
