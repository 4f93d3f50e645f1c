#include "exercise.h"

static fb_buffer assemble(const fb_buffer pieces[PIECES]) {
  return forge_merged(pieces, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size) {
  exercise(input, size, (file_form){reseal_merged, assemble});
  return 0;
}
