#include "merged/streams.h"

#include "abi/lean_abi.h"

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
  fb_cursor *main = fb_stream_from(reader, FB_STREAM_MAIN);
  uint64_t number =
      reader->last_name + (uint64_t)fb_get_signed(fb_stream_from(reader, FB_STREAM_NAMES));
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
  if (!fb_is_split(writer->form)) {
    fb_put_fixed(out, hash);
    return;
  }
  fb_put_bytes(out, &hash, INSTR_LEAN_HASH_BYTES);
  fb_put_number(fb_stream_to(writer, FB_STREAM_STATES), hash >> SHORT_HASH_BITS);
}

uint64_t fb_get_hash(fb_part_reader *reader) {
  fb_cursor *in = fb_stream_from(reader, FB_STREAM_HASHES);
  if (!fb_is_split(reader->form))
    return fb_get_fixed(in);
  uint64_t low = fb_get_little_endian(in, INSTR_LEAN_HASH_BYTES);
  return low | fb_get_number(fb_stream_from(reader, FB_STREAM_STATES)) << SHORT_HASH_BITS;
}
