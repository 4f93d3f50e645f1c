/* Decodes the parts of a chunk. Counts go straight to the store, so a chunk that turns out to be
 * damaged may have been added in part. */
#ifndef FB_MERGED_CHUNK_DECODE_H
#define FB_MERGED_CHUNK_DECODE_H

#include "merged/counts_decode.h"

typedef struct {
  fb_identity identity;
  uint32_t table_count;
  const fb_layout *layouts;
} fb_pu_layouts;

/* What is needed to add the counts of a chunk. Its PUs are distinct, and sorted by identity. */
typedef struct {
  uint32_t pu_count;
  fb_pu *pus;
  uint64_t checksum; /* That of `pack`. */
  fb_buffer pack;    /* The layouts as they were in the file. */
} fb_chunk;

/* Reads the first part of a chunk. Like the other two, it leaves any problem in the part's reader.
 */
const fb_pu_layouts *fb_get_layouts(fb_chunk_reader *reader, uint32_t *count);

/* Finds or adds a PU in the store, and fills in a zeroed `pu`. Returns false if memory ran out. */
bool fb_bind_pu(fb_chunk_reader *reader, const fb_pu_layouts *from, fb_arena *arena, fb_pu *pu);

/* `functions` is NULL if memory ran out. */
fb_function_list fb_list_functions(const fb_chunk *chunk, fb_arena *arena);

void fb_add_functions(fb_chunk_reader *reader, const fb_chunk *chunk);
void fb_add_copies(fb_chunk_reader *reader, const fb_chunk *chunk);

void fb_chunk_reader_free(fb_chunk_reader *reader);

#endif
