/* Reads whole merged files. */
#ifndef FB_MERGED_READ_H
#define FB_MERGED_READ_H

#include "merged/file.h"

/* The reader caches the layouts of the latest build, so that consecutive files of one build have
 * them decoded once. It starts zeroed. */
typedef struct {
  fb_merged_file merged;
  fb_arena arena;
  uint64_t build;
  uint32_t chunk_count;
  fb_chunk *chunks;
} fb_merged_reader;

/* Adds the file to the store. A damaged file adds nothing. */
fb_problem fb_read_merged(fb_merged_reader *reader, int file, fb_store *store, uint64_t weight);
void fb_merged_reader_free(fb_merged_reader *reader);

#endif
