/* Each part of a chunk is written to several streams, one for each sort of number. A lean file
 * compresses them separately, which makes it much smaller. In other files they are all the same
 * stream, so the numbers lie in the order in which they were written. */
#ifndef FB_MERGED_STREAMS_H
#define FB_MERGED_STREAMS_H

#include "support/string_table.h"

typedef enum {
  FB_STREAM_MAIN,
  FB_STREAM_NAMES,
  FB_STREAM_HASHES,
  FB_STREAM_STATES,
  FB_STREAM_GRAPHS,
  FB_STREAM_COUNTS,
  FB_STREAM_EDGES,
  FB_STREAM_GAPS,
  FB_STREAM_CELLS,
  FB_STREAMS
} fb_stream;

typedef enum {
  FB_PART_STORED, /* A string table and one stream. */
  FB_PART_PACKED, /* A pack of those. */
  FB_PART_SPLIT   /* A pack for the string table, and one for each stream. */
} fb_part_form;

/* A writer starts zeroed, but for its form. */
typedef struct {
  fb_part_form form;
  fb_encoder encoder; /* Its body is the main stream. */
  fb_buffer others[FB_STREAMS];
  size_t last_name;
} fb_part_writer;

static inline fb_buffer *fb_stream_to(fb_part_writer *writer, fb_stream stream) {
  return writer->form == FB_PART_SPLIT && stream != FB_STREAM_MAIN ? &writer->others[stream]
                                                                   : &writer->encoder.body;
}

/* Writes a string that is likely to be new. Returns its number in the string table. */
size_t fb_put_name(fb_part_writer *writer, const char *name);
void fb_put_hash(fb_part_writer *writer, uint64_t hash);

/* In a split part, each pack follows its size, which is 0 for an empty stream. The first of these
 * frees `raw`, and the second replaces its contents. */
void fb_put_sized_pack(fb_buffer *out, fb_buffer *raw);
void fb_get_sized_pack(fb_cursor *in, fb_buffer *raw);

/* Appends the part to `out`, and frees the writer. */
void fb_finish_part(fb_part_writer *writer, fb_buffer *out);

/* A reader starts zeroed, and may be reused for one part after another. */
typedef struct {
  fb_cursor *streams[FB_STREAMS];
  fb_cursor cursors[FB_STREAMS];
  fb_buffer inflated[FB_STREAMS + 1];
  fb_part_form form;
  uint32_t last_name;
} fb_part_reader;

/* If the part cannot be inflated, the main stream holds that problem. */
void fb_start_part(fb_part_reader *reader, fb_part_form form, const uint8_t *bytes, size_t size,
                   fb_arena *arena, fb_string_pool *pool);

/* Reads what fb_put_name wrote, and returns its number. */
uint32_t fb_get_name(fb_part_reader *reader, const char **name);
uint64_t fb_get_hash(fb_part_reader *reader);

/* Both return the first problem of any stream. At the end, unread bytes count as one. */
fb_problem fb_part_problem(const fb_part_reader *reader);
fb_problem fb_end_part(fb_part_reader *reader);
void fb_part_reader_free(fb_part_reader *reader);

#endif
