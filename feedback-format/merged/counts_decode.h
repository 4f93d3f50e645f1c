/* Adds the counts of one function or inlined copy to the store, from any form of merged file. */
#ifndef FB_MERGED_COUNTS_DECODE_H
#define FB_MERGED_COUNTS_DECODE_H

#include "merged/streams.h"
#include "model/store.h"

/* A function of a chunk, whose tables have been found in the store. */
typedef struct {
  fb_function *function;
  uint32_t table_count;
  fb_sheet **sheets;
  const uint32_t **graphs; /* In a lean file, fb_make_graph of each table of blocks. */
  size_t cell_count;       /* Of all its tables. */
  bool fills_block;        /* Its tables are just those of the function's block of cells. */
} fb_pu;

/* It starts zeroed, and may be reused for one part after another. */
typedef struct {
  fb_part_reader part;
  fb_store *store;
  uint64_t weight;
  bool is_plain; /* The file has version 3, whose cells and frames are plain numbers. */
  fb_buffer known;
  fb_buffer cells;
  fb_buffer stack;
} fb_chunk_reader;

static inline fb_cursor *fb_main_stream(fb_chunk_reader *reader) {
  return fb_stream_from(&reader->part, FB_STREAM_MAIN);
}

/* `function` is the PU's own, or one of its inlined copies. Any problem is left in the main stream.
 */
void fb_add_counts_of(fb_chunk_reader *reader, const fb_pu *pu, fb_function *function);

#endif
