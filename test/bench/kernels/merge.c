/* A merge sort of random keys. */
#include "kernel.h"

enum { KEYS = 1 << 16 };

static void merge(uint32_t *out, const uint32_t *in, size_t half) {
  size_t left = 0, right = half;
  while (left < half && right < 2 * half) {
    if (in[right] < in[left])
      *out++ = in[right++];
    else
      *out++ = in[left++];
  }
  while (left < half)
    *out++ = in[left++];
  while (right < 2 * half)
    *out++ = in[right++];
}

static uint64_t kernel(int passes, int shape) {
  static uint32_t keys[2][KEYS];
  uint64_t sum = 0;
  for (int round = 0; round < passes * 8; round++) {
    int side = 0;
    for (int i = 0; i < KEYS; i++)
      keys[side][i] = below(shape ? 1U << 30 : 100000);
    for (size_t half = 1; half < KEYS; half *= 2, side = !side)
      for (size_t start = 0; start < KEYS; start += 2 * half)
        merge(keys[!side] + start, keys[side] + start, half);
    sum = digest(sum, keys[side], sizeof keys[side]);
  }
  return sum;
}
