/* The streams of a chunk's parts, which a lean file keeps apart, and the codes for names and hashes
 * in them. */
#ifndef FB_MERGED_STREAMS_H
#define FB_MERGED_STREAMS_H

#include "support/streams.h"

enum {
  FB_STREAM_NAMES = FB_STREAM_MAIN + 1,
  FB_STREAM_HASHES,
  FB_STREAM_STATES,
  FB_STREAM_GRAPHS,
  FB_STREAM_COUNTS,
  FB_STREAM_EDGES,
  FB_STREAM_GAPS,
  FB_STREAM_CELLS,
  FB_STREAM_TEXT,
  FB_STREAM_PLACES,
  FB_STREAMS
};

/* These are for a string that is likely to be new. They return its number in the string table. */
size_t fb_put_name(fb_part_writer *writer, const char *name);
uint32_t fb_get_name(fb_part_reader *reader, const char **name);

void fb_put_hash(fb_part_writer *writer, uint64_t hash);
uint64_t fb_get_hash(fb_part_reader *reader);

#endif
