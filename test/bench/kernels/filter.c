/* Keeps the readings under a limit, which about half of them are. */
#include "kernel.h"

enum { READINGS = 1 << 18 };

static size_t keep_under(uint32_t *kept, const uint32_t *readings, size_t count, uint32_t limit) {
  size_t size = 0;
  for (size_t i = 0; i < count; i++)
    if (readings[i] < limit)
      kept[size++] = readings[i];
  return size;
}

static uint64_t kernel(int passes, int shape) {
  static uint32_t readings[READINGS], kept[READINGS];
  for (int i = 0; i < READINGS; i++)
    readings[i] = below(shape ? 1100 : 1000);
  uint64_t sum = 0;
  for (int query = 0; query < passes * 30; query++) {
    size_t size = keep_under(kept, readings, READINGS, 400 + below(200));
    sum = sum * 3 + size + kept[size / 2];
  }
  return sum;
}
