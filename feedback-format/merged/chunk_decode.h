/* Decodes the parts of a chunk. Decoding and adding to the store are separate steps, so that damage
 * late in a file keeps all of the file out. */
#ifndef FB_MERGED_CHUNK_DECODE_H
#define FB_MERGED_CHUNK_DECODE_H

#include "model/store.h"

typedef struct {
  fb_identity identity;
  uint32_t table_count;
  const fb_layout *layouts;
  fb_function *function; /* NULL until it is bound. */
  fb_sheet **sheets;
} fb_pu;

/* Its PUs are distinct and in order of identity. */
typedef struct {
  uint32_t pu_count;
  fb_pu *pus;
} fb_chunk;

/* A list of decoded counts, each for a PU or for one of its copies. NULL is the empty list. */
typedef struct fb_staged fb_staged;

void fb_get_layouts(fb_cursor *cursor, fb_chunk *chunk);
void fb_get_counts(fb_cursor *cursor, const fb_chunk *chunk, fb_staged **staged);
void fb_get_copies(fb_cursor *cursor, const fb_chunk *chunk, fb_staged **staged);

/* Adds the counts, and their PUs, to the store. Returns false if memory ran out. */
bool fb_add_staged(fb_store *store, const fb_staged *staged, uint64_t weight);

#endif
