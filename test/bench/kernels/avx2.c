/* Blends two pictures through a mask, in fixed point. */
#include "kernel.h"

enum { PIXELS = 4096 };

__attribute__((noinline)) static void blend(int32_t *restrict to, const int32_t *restrict from,
                                            const int32_t *restrict mask, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    int32_t value = (to[i] * (256 - mask[i]) + from[i] * mask[i] + 300) >> 8;
    to[i] = value > 255 ? 255 : value;
  }
}

static uint64_t kernel(int passes, int shape) {
  static int32_t canvas[PIXELS], picture[PIXELS], mask[PIXELS];
  for (int i = 0; i < PIXELS; i++) {
    picture[i] = (int32_t)below(256);
    mask[i] = (int32_t)below(257);
  }
  uint64_t sum = 0;
  for (int row = 0; row < passes * 12000; row++) {
    uint32_t width = (shape ? 1500 : 1000) + below(1000);
    blend(canvas, picture + below(PIXELS - width), mask, width);
    sum = sum * 3 + (uint64_t)canvas[below(width)];
  }
  return sum;
}
