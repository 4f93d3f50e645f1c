/* A lean file's streams are compressed, so mutating its bytes would hardly get past zlib. Here each
 * of the three parts of the input is cut into streams at a separator, and those are packed. */
#include "exercise.h"

static fb_buffer assemble(const fb_buffer pieces[PIECES]) {
  fb_buffer packed[PIECES] = {pieces[PIECE_SUMMARY], pieces[PIECE_SOURCES]};
  for (size_t i = PIECE_LAYOUTS; i < PIECES; i++)
    pack_streams(&packed[i], &pieces[i], FB_STREAMS);
  fb_buffer file = forge_lean(packed);
  for (size_t i = PIECE_LAYOUTS; i < PIECES; i++)
    fb_buffer_free(&packed[i]);
  return file;
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size) {
  exercise(input, size, (file_form){reseal_merged, assemble});
  return 0;
}
