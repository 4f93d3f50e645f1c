#ifndef FB_MERGED_WRITE_H
#define FB_MERGED_WRITE_H

#include "merged/layout.h"
#include "model/store.h"

/* What a file holds beside its functions. */
typedef struct {
  fb_path_list sources;
  const fb_summary *summary;
  uint32_t phases;
  bool is_lean;
} fb_contents;

/* Appends a whole file to an empty buffer. The functions are as fb_encode_part needs them. */
void fb_encode_merged(const fb_contents *contents, fb_function_list functions, unsigned threads,
                      fb_buffer *file);

/* ---- The steps of that ---- */

/* It starts zeroed. */
typedef struct {
  fb_buffer parts[FB_PARTS];
  fb_buffer stamps; /* A uint64_t for each function. */
  fb_buffer keys;   /* The fb_checksum_key of each that is found by its checksum. */
  uint64_t weight;  /* What its functions cost to decode. */
} fb_packed_chunk;

/* Leaves the layouts as they are, if the chunk has them already. */
void fb_pack_chunk(const fb_function *const *functions, size_t count, bool is_lean,
                   fb_packed_chunk *chunk);
void fb_packed_chunk_free(fb_packed_chunk *chunk);

/* Whether fb_encode_merged would put the functions in as many chunks, in a full file. */
bool fb_has_usual_chunks(const fb_packed_chunk *chunks, uint32_t count);

void fb_join_chunks(const fb_contents *contents, const fb_packed_chunk *chunks, uint32_t count,
                    fb_buffer *file);

#endif
