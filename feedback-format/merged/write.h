#ifndef FB_MERGED_WRITE_H
#define FB_MERGED_WRITE_H

#include "support/bytes.h"

typedef struct {
  const fb_function *const *functions; /* These are published, and sorted by identity. */
  size_t function_count;
  const char *const *sources;
  size_t source_count;
  const fb_summary *summary;
  uint32_t phases;
  unsigned threads;
} fb_contents;

/* Appends a whole file to an empty buffer. */
void fb_encode_merged(const fb_contents *contents, fb_buffer *file);

#endif
