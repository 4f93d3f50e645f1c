/* A lean file's streams are compressed, so mutating its bytes would hardly get past zlib. Here each
 * of the three parts of the input is cut into streams at a separator, and those are packed. */
#include "exercise.h"

static fb_buffer pack_streams(const fb_buffer *piece) {
  fb_buffer part = {0};
  size_t start = 0;
  for (size_t i = 0; i <= FB_STREAMS; i++) {
    size_t length = strlen(STREAM_SEPARATOR);
    const uint8_t *stop = start < piece->size ? memmem(piece->bytes + start, piece->size - start,
                                                       STREAM_SEPARATOR, length)
                                              : NULL;
    size_t end = stop ? (size_t)(stop - piece->bytes) : piece->size;
    fb_buffer raw = {0};
    if (end > start)
      fb_put_bytes(&raw, piece->bytes + start, end - start);
    fb_put_sized_pack(&part, &raw);
    start = stop ? end + length : end;
  }
  return part;
}

static fb_buffer assemble(const fb_buffer pieces[PIECES]) {
  fb_buffer packed[PIECES];
  for (size_t i = 0; i < PIECES; i++)
    packed[i] = i < PIECE_LAYOUTS ? pieces[i] : pack_streams(&pieces[i]);
  fb_buffer file = forge_lean(packed);
  for (size_t i = PIECE_LAYOUTS; i < PIECES; i++)
    fb_buffer_free(&packed[i]);
  return file;
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size) {
  exercise(input, size, (file_form){reseal_merged, assemble});
  return 0;
}
