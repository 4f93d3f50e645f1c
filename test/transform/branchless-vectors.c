// Branches that predict badly become selects in time for their arms to be vectorised, so the
// function gets a version for AVX2.
// RUN: %check_transform branchless %t %s
// REMARK: remark: avx2: processors with AVX2 get a version
// CHECK: vpmulld {{.*}}%ymm
#include <stdint.h>
#include <stdio.h>

enum { SIZE = 16 };

__attribute__((noinline)) int quantise(int16_t *values, const uint16_t *scales,
                                       const uint16_t *biases) {
  int any = 0;
  for (int i = 0; i < SIZE; i++) {
    if (values[i] > 0)
      values[i] = (int16_t)((biases[i] + (uint32_t)values[i]) * scales[i] >> 16);
    else
      values[i] = (int16_t)-(int32_t)((biases[i] + (uint32_t)-values[i]) * scales[i] >> 16);
    any |= values[i];
  }
  return any;
}

int main(int count, char **arguments) {
  static uint16_t numbers[3 * SIZE];
  uint64_t state = count;
  unsigned sum = 0;
  for (int round = 0; round < 100000; round++) {
    for (int i = 0; i < 3 * SIZE; i++) {
      state = state * 6364136223846793005U + 1;
      numbers[i] = state >> 48;
    }
    // With an argument, the arrays overlap.
    const uint16_t *scales = numbers + (count > 1 ? round % SIZE : SIZE);
    sum = sum * 31 + quantise((int16_t *)numbers, scales, scales + SIZE) + numbers[round % SIZE];
  }
  printf("%u\n", sum);
  return arguments == NULL;
}
