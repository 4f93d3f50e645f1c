/* A general filter over the rows of a picture, nearly always asked for three taps. */
#include "kernel.h"

enum { WIDTH = 512, MOST_TAPS = 9 };

void convolve(float *restrict out, const float *in, const float *weights, int taps) {
  for (int x = 0; x < WIDTH; x++) {
    float sum = 0;
    for (int tap = 0; tap < taps; tap++)
      sum += in[x + tap] * weights[tap];
    out[x] = sum;
  }
}

static uint64_t kernel(int passes, int shape) {
  static float in[WIDTH + MOST_TAPS], out[WIDTH], weights[MOST_TAPS];
  for (int x = 0; x < WIDTH + MOST_TAPS; x++)
    in[x] = (float)below(256);
  uint64_t sum = 0;
  for (int row = 0; row < passes * 50000; row++) {
    weights[below(MOST_TAPS)] = (float)below(16) / 16;
    convolve(out, in, weights, below(100) < 97U - shape * 2 ? 3 : 4 + (int)below(6));
    sum += (uint64_t)out[below(WIDTH)];
  }
  return sum;
}
