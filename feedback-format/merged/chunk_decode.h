/* Decodes the parts of a chunk. Counts are first staged, which means decoded into a list, and only
 * later added to the store. So a chunk that turns out to be damaged adds nothing. */
#ifndef FB_MERGED_CHUNK_DECODE_H
#define FB_MERGED_CHUNK_DECODE_H

#include "merged/streams.h"
#include "model/store.h"

typedef struct {
  fb_identity identity;
  uint32_t table_count;
  const fb_layout *layouts;
  const uint32_t **graphs; /* For each table of blocks that has run, its fb_make_graph. */
  fb_function *function;   /* The PU's function in the store, or NULL until it has been added. */
  fb_sheet **sheets;
} fb_pu;

/* The decoded layouts of a chunk. Its PUs are distinct, and sorted by identity. */
typedef struct {
  uint32_t pu_count;
  fb_pu *pus;
  fb_arena *arena;   /* It holds all of this. */
  uint64_t checksum; /* That of `pack`. */
  fb_buffer pack;    /* The layouts as they were in the file. */
} fb_chunk;

/* A list of decoded counts, each for a PU or for one of its inlined copies. NULL is the empty
 * list. */
typedef struct fb_staged fb_staged;

/* It starts zeroed, and may be reused for one part after another. */
typedef struct {
  fb_part_reader part;
  bool is_plain; /* The file has version 3, whose cells and frames are plain numbers. */
  fb_buffer known;
} fb_chunk_reader;

void fb_get_layouts(fb_chunk_reader *reader, fb_chunk *chunk);
void fb_get_counts(fb_chunk_reader *reader, const fb_chunk *chunk, fb_staged **staged);
void fb_get_copies(fb_chunk_reader *reader, const fb_chunk *chunk, fb_staged **staged);

/* Adds the counts, and their PUs, to the store. Returns false if memory ran out. */
bool fb_add_staged(fb_store *store, const fb_staged *staged, uint64_t weight);

#endif
