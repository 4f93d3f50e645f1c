/* Writes and reads the fingerprints of a function's tables in a module table. Hashes do not
 * compress, but most of them repeat one of the function's source sites, or are made from those or
 * from a callee's name. A short code stands for these. */
#ifndef FB_TALLY_FINGERPRINT_CODEC_H
#define FB_TALLY_FINGERPRINT_CODEC_H

#include "tally/module_streams.h"

/* The fingerprints that have been spelt out in a module table so far. It starts zeroed. */
typedef struct {
  fb_set numbers;
  fb_arena arena;
} fb_written_fingerprints;

void fb_put_fingerprints(fb_part_writer *out, fb_written_fingerprints *written,
                         const fb_table *tables, uint32_t table_count);

/* Fills in the records of the tables. `known` starts empty, and serves a whole module table. */
void fb_get_fingerprints(fb_part_reader *in, fb_buffer *known, const fb_table *tables,
                         uint32_t table_count);

#endif
