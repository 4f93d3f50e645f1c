#ifndef FB_MERGED_WRITE_H
#define FB_MERGED_WRITE_H

#include "error.h"

typedef struct {
  const fb_function *const *functions; /* Published, in order of identity. */
  size_t function_count;
  const char *const *sources;
  size_t source_count;
  const fb_summary *summary;
  uint32_t phases;
} fb_contents;

fb_problem fb_write_merged(const fb_contents *contents, const char *path);

#endif
