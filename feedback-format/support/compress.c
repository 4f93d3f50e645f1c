#include "support/compress.h"

#include <zlib.h>

/* Deflate cannot compress by more than this ratio, so a larger claimed size is refused before any
 * memory is allocated for it. */
enum { BEST_RATIO = 1032, LARGEST_RAW_SIZE = 1 << 30 };

void fb_pack(fb_buffer *out, const fb_buffer *raw, fb_pack_level level) {
  out->failed |= raw->failed || raw->size > LARGEST_RAW_SIZE;
  fb_put_number(out, raw->size);
  uLongf bound = compressBound(raw->size);
  uLongf size = bound;
  uint8_t *room = fb_buffer_extend(out, bound);
  if (room && compress2(room, &size, raw->bytes, raw->size, (int)level) == Z_OK)
    out->size -= bound - size;
  else
    out->failed = true;
}

void fb_pack_encoder(fb_buffer *out, fb_encoder *encoder, fb_pack_level level) {
  fb_buffer raw = {0};
  fb_encoder_finish(encoder, &raw);
  fb_pack(out, &raw, level);
  fb_buffer_free(&raw);
}

fb_problem fb_unpack(const uint8_t *pack, size_t size, fb_buffer *raw) {
  fb_cursor cursor = {.next = pack, .end = pack + size};
  uint64_t claimed = fb_get_number(&cursor);
  if (!claimed || claimed > LARGEST_RAW_SIZE || claimed / BEST_RATIO > size)
    return "a compressed part claims an impossible size";
  raw->size = 0;
  if (!fb_buffer_extend(raw, claimed))
    return fb_no_memory;

  uLongf made = claimed;
  uLong stream_size = (uLong)(cursor.end - cursor.next);
  uLong used = stream_size;
  int result = uncompress2(raw->bytes, &made, cursor.next, &used);
  if (result == Z_MEM_ERROR)
    return fb_no_memory;
  if (result != Z_OK || made != claimed || used != stream_size)
    return "a compressed part does not inflate";
  return NULL;
}
