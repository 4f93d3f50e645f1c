// Versions for AVX2 pass on exceptions and returned structures, and a program can still replace a
// function that a shared library exports.
// RUN: %clangxx -O2 %create=%t.fb %s -o %t.train %runtime
// RUN: %t.train
// RUN: %clangxx -O2 -g -fPIC -shared -fstack-protector-all %use=%t.fb -Xclang -llvm-verify-each \
// RUN:   -fplugin-arg-instr-disable=arguments,contexts %s -o %t.so
// RUN: llvm-nm %t.so | FileCheck %s --check-prefix=NAMES
// RUN: %clangxx -O2 -DREPLACE %s %t.so -o %t.app
// RUN: %t.app | FileCheck %s
// NAMES-DAG: scale.avx2
// NAMES-DAG: scale_checked{{.*}}.avx2
// CHECK: caught 7, sum 5, replaced 4001
#include <cstdio>

struct Sums {
  long parts[4];
};

#ifdef REPLACE
extern "C" unsigned scale(int) {
  static unsigned calls;
  return ++calls;
}
#else
unsigned levels[512];

extern "C" __attribute__((noinline)) unsigned scale(int size) {
  for (int i = 0; i < size; i++)
    levels[i] = levels[i] * levels[i] + i;
  return levels[1];
}

// As an inline function, it is in a COMDAT group.
inline __attribute__((noinline, visibility("hidden"))) Sums scale_checked(int size, int round) {
  if (round == 2000)
    throw 7;
  for (int i = 0; i < size; i++)
    levels[i] = levels[i] * levels[i] * round;
  scale(size);
  return {{1, round, size, 4}};
}

int main() {
  long sum = 0;
  try {
    for (int round = 0;; round++) {
      scale(500 + round % 4);
      const Sums sums = scale_checked(500 + round % 3, round);
      sum = sums.parts[0] + sums.parts[3];
    }
  } catch (const int thrown) {
    std::printf("caught %d, sum %ld, replaced %u\n", thrown, sum, scale(0) - 1);
  }
  return 0;
}
#endif
