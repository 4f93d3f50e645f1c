#include "exercise.h"

/* Version 2 has neither checksums nor compressed pieces. */
static void leave_as_is(fb_buffer *file) {
  (void)file;
}

static fb_buffer assemble(const fb_buffer pieces[PIECES]) {
  fb_buffer file = {0};
  fb_put_buffer(&file, &pieces[0]);
  return file;
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size) {
  exercise(input, size, (file_form){leave_as_is, assemble});
  return 0;
}
