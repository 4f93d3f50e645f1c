/* Mixes sound tracks. Training has only 8-bit ones, and the timed input only 16-bit ones. */
#include "kernel.h"

enum { SAMPLES = 2048, TRACKS = 8 };

typedef struct {
  int bits;
  int8_t narrow[SAMPLES];
  int16_t wide[SAMPLES];
} track;

static void mix(uint32_t *restrict out, const track *in, int count, int16_t volume) {
  if (in->bits == 8)
    for (int i = 0; i < count; i++)
      out[i] += in->narrow[i] * volume;
  else
    for (int i = 0; i < count; i++)
      out[i] += in->wide[i] * volume >> 8;
}

static uint64_t kernel(int passes, int shape) {
  static track tracks[TRACKS];
  static uint32_t out[SAMPLES];
  for (track *t = tracks; t < tracks + TRACKS; t++) {
    t->bits = shape ? 16 : 8;
    for (int i = 0; i < SAMPLES; i++) {
      t->wide[i] = (int16_t)below(30000);
      t->narrow[i] = (int8_t)(t->wide[i] >> 8);
    }
  }
  for (int block = 0; block < passes * 50000; block++)
    mix(out, &tracks[below(TRACKS)], SAMPLES - (int)below(64), (int16_t)below(256));
  return digest(0, out, sizeof out);
}
