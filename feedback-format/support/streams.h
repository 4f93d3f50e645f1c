/* A part of a file is written to several streams, one for each sort of number. A split part
 * compresses them separately, which makes it much smaller. In other parts they are all the same
 * stream, so the numbers lie in the order in which they were written. */
#ifndef FB_SUPPORT_STREAMS_H
#define FB_SUPPORT_STREAMS_H

#include "support/compress.h"

enum { FB_STREAM_MAIN, FB_MOST_STREAMS = 24 };

/* With one stream, a part is a string table and that stream, in a pack unless the level is
 * FB_PACK_NONE. With more, it has a pack for the string table, and one for each stream. */
typedef struct {
  uint32_t stream_count;
  fb_pack_level level;
} fb_part_form;

static inline bool fb_is_split(fb_part_form form) {
  return form.stream_count > 1;
}

/* A writer starts zeroed, but for its form. */
typedef struct {
  fb_part_form form;
  fb_encoder encoder; /* Its body is the main stream. */
  fb_buffer others[FB_MOST_STREAMS];
  size_t last_name;
} fb_part_writer;

static inline fb_buffer *fb_stream_to(fb_part_writer *writer, unsigned stream) {
  return fb_is_split(writer->form) && stream != FB_STREAM_MAIN ? &writer->others[stream]
                                                               : &writer->encoder.body;
}

/* Exchanges a stream with the main one. Between two such calls, the encoder writes to it. */
void fb_swap_stream(fb_part_writer *writer, unsigned stream);

/* In a split part, each pack follows its size, which is 0 for an empty stream. The first of these
 * frees `raw`, and the second replaces its contents. */
void fb_put_sized_pack(fb_buffer *out, fb_buffer *raw, fb_pack_level level);
void fb_get_sized_pack(fb_cursor *in, fb_buffer *raw);

/* Appends the part to `out`, and frees the writer. */
void fb_finish_part(fb_part_writer *writer, fb_buffer *out);

/* A reader starts zeroed, and may be reused for one part after another. */
typedef struct {
  fb_part_form form;
  uint32_t last_name;
  fb_cursor cursors[FB_MOST_STREAMS];
  fb_buffer inflated[FB_MOST_STREAMS + 1];
} fb_part_reader;

static inline fb_cursor *fb_stream_from(fb_part_reader *reader, unsigned stream) {
  return &reader->cursors[fb_is_split(reader->form) ? stream : FB_STREAM_MAIN];
}

/* If the part cannot be inflated, the main stream holds that problem. */
void fb_start_part(fb_part_reader *reader, fb_part_form form, const uint8_t *bytes, size_t size,
                   fb_arena *arena, fb_string_pool *pool);

/* Both return the first problem of any stream. A lack of memory goes before others, since it can
 * make a sound stream look damaged. At the end, unread bytes count as a problem. */
fb_problem fb_part_problem(const fb_part_reader *reader);
fb_problem fb_end_part(fb_part_reader *reader);
void fb_part_reader_free(fb_part_reader *reader);

#endif
