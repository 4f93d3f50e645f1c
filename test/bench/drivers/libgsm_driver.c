/* Encodes and decodes 16-bit speech a frame at a time, as a telephone does. */
#include "driver.h"
#include <gsm.h>

static void work(const char *input, size_t size) {
  gsm encoder = gsm_create(), decoder = gsm_create();
  require(encoder && decoder, "gsm_create");
  gsm_signal samples[160];
  unsigned long long hash = 0;
  for (size_t at = 0; at + sizeof samples <= size; at += sizeof samples) {
    gsm_frame frame;
    memcpy(samples, input + at, sizeof samples);
    gsm_encode(encoder, samples, frame);
    require(gsm_decode(decoder, frame, samples) == 0, "gsm_decode");
    hash = digest(digest(hash, frame, sizeof frame), samples, sizeof samples);
  }
  printf("%llx\n", hash);
  gsm_destroy(encoder);
  gsm_destroy(decoder);
}

int main(int argc, char **argv) {
  return drive(argc, argv);
}
