// A hot vector loop gets a version for AVX2. It computes the same bits, and is not chosen on a
// processor without it, nor made against the user's flags.
// RUN: %check_transform avx2 %t %s
// REMARK: remark: avx2: processors with AVX2 get a version of their own
// CHECK-LABEL: {{^}}blend:
// CHECK-NOT: ymm
// CHECK: blend.avx2
// CHECK-NOT: ymm
// CHECK-LABEL: {{^}}blend.avx2:
// CHECK-NOT: vfm
// CHECK: vpmulld {{.*}}ymm
// CHECK-NOT: vfm
// CHECK: .cfi_endproc
// RUN: %t.plain > %t.expected
// RUN: qemu-x86_64 -cpu Nehalem %t.fast | diff %t.expected -
// RUN: %instr cc -O2 --use=%t.fb -c %s -o %t.o && for linker in gold bfd; do \
// RUN:   %instr cc --use=%t.fb -fuse-ld=$linker -Rpass=instr %t.o -o %t.gold 2>&1 | grep 'linked with .*LTO' && \
// RUN:   llvm-objdump -d %t.gold | grep vpmulld && %t.gold > %t.gold.txt && %t.plain | cmp - %t.gold.txt || exit 1; done
// RUN: for flag in -mno-avx -mavx2 -ffast-math -DSIMD -fpatchable-function-entry=2; do \
// RUN:   %clang -O2 %use=%t.fb -S %s -o %t.other.s $flag || exit 1; \
// RUN:   not grep 'blend\.avx2' %t.other.s || exit 1; \
// RUN: done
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
