#include "support/streams.h"

void fb_swap_stream(fb_part_writer *writer, unsigned stream) {
  fb_buffer main = writer->encoder.body;
  writer->encoder.body = *fb_stream_to(writer, stream);
  *fb_stream_to(writer, stream) = main;
}

void fb_put_sized_pack(fb_buffer *out, fb_buffer *raw, fb_pack_level level) {
  fb_buffer pack = {.failed = raw->failed};
  if (raw->size)
    fb_pack(&pack, raw, level);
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
  fb_pack_level level = writer->form.level;
  if (level == FB_PACK_NONE) {
    fb_encoder_finish(&writer->encoder, out);
  } else if (!fb_is_split(writer->form)) {
    fb_pack_encoder(out, &writer->encoder, level);
  } else {
    writer->others[FB_STREAM_MAIN] = writer->encoder.body;
    writer->encoder.body = (fb_buffer){0};
    fb_buffer strings = {0};
    fb_encoder_finish(&writer->encoder, &strings);
    fb_put_sized_pack(out, &strings, level);
    for (size_t i = 0; i < writer->form.stream_count; i++)
      fb_put_sized_pack(out, &writer->others[i], level);
  }
}

static void start_split_part(fb_part_reader *reader, fb_cursor part, fb_arena *arena,
                             fb_string_pool *pool) {
  fb_buffer *strings = &reader->inflated[FB_MOST_STREAMS];
  fb_get_sized_pack(&part, strings);
  for (size_t i = 0; i < reader->form.stream_count; i++)
    fb_get_sized_pack(&part, &reader->inflated[i]);
  fb_cursor table = fb_cursor_finish(&part) ? part : fb_start_decoding(strings, arena, pool);
  bool is_sound = !fb_cursor_finish(&table);
  for (size_t i = 0; i < reader->form.stream_count; i++) {
    const fb_buffer *stream = &reader->inflated[i];
    fb_cursor *cursor = &reader->cursors[i];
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
  if (fb_is_split(form)) {
    start_split_part(reader, (fb_cursor){.next = bytes, .end = bytes + size}, arena, pool);
    return;
  }
  fb_buffer stored = {.bytes = (uint8_t *)bytes, .size = size};
  fb_buffer *raw = form.level != FB_PACK_NONE ? reader->inflated : &stored;
  fb_problem problem = form.level != FB_PACK_NONE ? fb_unpack(bytes, size, raw) : NULL;
  *reader->cursors =
      problem ? (fb_cursor){.problem = problem} : fb_start_decoding(raw, arena, pool);
}

fb_problem fb_part_problem(const fb_part_reader *reader) {
  fb_problem problem = NULL;
  for (size_t i = 0; i < reader->form.stream_count; i++)
    if (!problem || reader->cursors[i].problem == fb_no_memory)
      problem = reader->cursors[i].problem;
  return problem;
}

fb_problem fb_end_part(fb_part_reader *reader) {
  fb_problem problem = fb_part_problem(reader);
  for (size_t i = 0; i < reader->form.stream_count && !problem; i++)
    problem = fb_cursor_finish(&reader->cursors[i]);
  return problem;
}

void fb_part_reader_free(fb_part_reader *reader) {
  for (size_t i = 0; i <= FB_MOST_STREAMS; i++)
    fb_buffer_free(&reader->inflated[i]);
}
