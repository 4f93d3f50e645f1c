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
  /* These hold the file that was staged last. */
  const char **sources;
  uint32_t source_count;
  fb_staged *staged;
  const uint64_t *stamps;
} fb_merged_reader;

/* Checks and decodes a whole file. Of the store it changes only the pool of strings. */
fb_problem fb_stage_merged(fb_merged_reader *reader, int file, fb_store *store);

/* Adds to the store the file that was just staged without a problem. */
fb_problem fb_add_merged(const fb_merged_reader *reader, uint64_t weight);
void fb_merged_reader_free(fb_merged_reader *reader);

#endif
