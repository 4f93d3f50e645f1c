// Four chains of multiplications take fewer instructions in one AVX2 vector, but more time.
// RUN: %clang -O2 %create=%t.fb %s -o %t.train %runtime
// RUN: %t.train
// RUN: %clang -O2 %use=%t.fb -S %s -o - | FileCheck %s --implicit-check-not=hash.avx2
// CHECK: {{^}}squares.avx2:
#include "../support/program.h"

enum { SIZE = 4096 };
uint32_t words[SIZE];

APART void hash(uint32_t *restrict lanes, const uint32_t *at, const uint32_t *end) {
  for (; at < end; at += 4)
    for (int i = 0; i < 4; i++) {
      const uint32_t sum = lanes[i] + at[i] * 0x2c9277b5U;
      lanes[i] = (sum << 11 | sum >> 21) * 0x5f356495U;
    }
}

APART void squares(int size) {
  for (int i = 0; i < size; i++)
    words[i] = words[i] * words[i] + i;
}

int main(void) {
  uint32_t lanes[4] = {1, 2, 3, 4};
  for (int round = 0; round < 100; round++) {
    squares(SIZE - round);
    hash(lanes, words, words + SIZE - round * 4L);
  }
  note_bytes(lanes, sizeof lanes);
  report("results");
  return 0;
}
