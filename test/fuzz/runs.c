#include "runs.h"

#include "../unit/invariants.h"

#include <stdio.h>
#include <sys/mman.h>

const char *file_with(fb_buffer *bytes) {
  static char path[32];
  if (!*path) {
    int file = memfd_create("input", 0);
    REQUIRE(file >= 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
  }
  write_file(path, bytes);
  fb_buffer_free(bytes);
  return path;
}

void require_refusal(fb_status status, const fb_error *error, const char *path) {
  REQUIRE(status == FB_ERR_FORMAT || status == FB_ERR_VERSION);
  REQUIRE(strncmp(error->message, path, strlen(path)) == 0);
}

void require_call_path(const fb_call_frame *frame) {
  /* The sanitizer checks each string as it is measured. */
  for (; frame; frame = frame->caller)
    REQUIRE(strlen(frame->function) + strlen(frame->file) < UINT32_MAX);
}
