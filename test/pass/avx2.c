// A hot vector loop gets a version for AVX2. It computes the same bits, and is not chosen on a
// processor without it, nor made against the user's flags.
// RUN: %clang -O2 %create=%t.fb %s -o %t %runtime && %t
// RUN: %clang -O2 %use=%t.fb -Rpass=instr -Xclang -llvm-verify-each %s -o %t.fast 2>&1 | FileCheck %s
// CHECK: remark: avx2: processors with AVX2 get a version of their own
// RUN: llvm-objdump -d --disassemble-symbols=blend %t.fast | not grep ymm
// RUN: llvm-objdump -d --disassemble-symbols=blend.avx2 %t.fast > %t.s
// RUN: grep -q ymm %t.s && not grep vfm %t.s
// RUN: %clang -O2 %s -o %t.plain
// RUN: diff <(%t.plain) <(%t.fast)
// RUN: diff <(%t.plain) <(qemu-x86_64 -cpu Nehalem %t.fast)
// RUN: %clang -O2 %use=%t.fb -Rpass=instr -c %s -o %t.o -mno-avx 2>&1 | not grep 'remark: avx2'
// RUN: %clang -O2 %use=%t.fb -Rpass=instr -c %s -o %t.o -mavx2 2>&1 | not grep 'remark: avx2'
// RUN: %clang -O2 %use=%t.fb -Rpass=instr -c %s -o %t.o -ffast-math 2>&1 | not grep 'remark: avx2'
// RUN: %clang -O2 %use=%t.fb -Rpass=instr -c %s -o %t.o -DSIMD 2>&1 | not grep 'remark: avx2'
#include <stdio.h>

enum { N = 1001 };
float samples[N];
int levels[N];

// Two of its arguments are on the stack, and all must outlast the question to the processor.
__attribute__((noinline)) void blend(float *restrict to, const int *restrict from, long a, long b,
                                     long c, long d, long e, long f, float gain, double bias) {
  const int factor = (int)(a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f);
  const float offset = (float)bias;
#ifdef SIMD
#pragma clang loop vectorize(enable)
#endif
  for (int i = 0; i < N; i++)
    to[i] = to[i] * gain + (float)(from[i] * from[i] * factor >> 3) * offset;
}

int main(void) {
  double sum = 0;
  for (int i = 0; i < N; i++)
    levels[i] = i % 37;
  for (int i = 1; i < 600; i++) {
    blend(samples, levels, i, i % 3, i % 5, i % 7, i % 11, i % 13, 1.0F / (float)(i + 1), i / 7.0);
    sum += samples[i];
  }
  printf("%a\n", sum);
  return 0;
}
