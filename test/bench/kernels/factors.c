/* A feedback filter whose scale is a setting, and nearly always 1. */
#include "kernel.h"

enum { SAMPLES = 4096 };

static uint64_t kernel(int passes, int shape) {
  static double input[SAMPLES], scales[SAMPLES];
  for (int i = 0; i < SAMPLES; i++) {
    input[i] = below(1000);
    scales[i] = below(shape ? 300 : 500) ? 1 : 1.5 + below(3);
  }
  double level = 0;
  uint64_t sum = 0;
  for (int block = 0; block < passes * 800; block++) {
    for (int i = 0; i < SAMPLES; i++)
      level = (level + input[i]) / scales[i];
    sum = sum * 3 + (uint64_t)level;
  }
  return sum;
}
