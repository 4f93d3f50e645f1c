/* Compresses and inflates packs. A pack is the uncompressed size as a varint, followed by a zlib
 * stream. */
#ifndef FB_SUPPORT_COMPRESS_H
#define FB_SUPPORT_COMPRESS_H

#include "support/string_table.h"

typedef enum {
  FB_PACK_NONE,
  FB_PACK_FAST = 4,
  FB_PACK_SMALL = 6,
  FB_PACK_SMALLEST = 9
} fb_pack_level;

/* Appends a pack of `raw` to `out`. */
void fb_pack(fb_buffer *out, const fb_buffer *raw, fb_pack_level level);

/* Appends a pack of what `encoder` holds to `out`, and frees the encoder. */
void fb_pack_encoder(fb_buffer *out, fb_encoder *encoder, fb_pack_level level);

/* Replaces the contents of `raw` with those of the pack. */
fb_problem fb_unpack(const uint8_t *pack, size_t size, fb_buffer *raw);

#endif
