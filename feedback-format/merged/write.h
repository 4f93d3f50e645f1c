#ifndef FB_MERGED_WRITE_H
#define FB_MERGED_WRITE_H

#include "merged/layout.h"

typedef struct {
  const fb_function *const *functions; /* As fb_encode_part needs them. */
  size_t function_count;
  const char *const *sources;
  size_t source_count;
  const fb_summary *summary;
  uint32_t phases;
  unsigned threads;
  bool is_lean;
  fb_packed_layouts layouts; /* Those of the functions, if they are at hand. */
} fb_contents;

/* Appends a whole file to an empty buffer. */
void fb_encode_merged(const fb_contents *contents, fb_buffer *file);

#endif
