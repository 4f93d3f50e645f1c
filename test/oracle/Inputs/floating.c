// Guarded floating-point operations must neither trap nor set a flag where the guard fails.
// Fires on x86-64 i386 address hardened: branchless
// Fires on x86-64 hardened: avx2
#define _GNU_SOURCE
#include "../../support/program.h"

#include <fenv.h>
#include <math.h>

enum { SIZE = 1024, ROUNDS = 120 };
static double readings[SIZE];
static int64_t wholes[SIZE];
static unsigned char valid[SIZE];
int integers[2 * SIZE];
float singles[2 * SIZE];
double doubles[2 * SIZE];

#define KERNEL(name, statement)                                                                    \
  APART static size_t name(size_t size) {                                                          \
    size_t kept = size % 3;                                                                        \
    for (size_t i = 0; i < size; i++) {                                                            \
      if (valid[i])                                                                                \
        (statement);                                                                               \
    }                                                                                              \
    return kept;                                                                                   \
  }

KERNEL(to_integer, integers[kept++] = (int)readings[i])
KERNEL(to_single, singles[kept++] = (float)readings[i])
KERNEL(from_integer, doubles[kept++] = (double)wholes[i])
KERNEL(copy, doubles[kept++] = readings[i])
KERNEL(compare, integers[kept++] = readings[i] < 3)
// LLVM runs arms as long as these only if it is told that the branch is unpredictable.
KERNEL(long_arm, kept = kept * 3 + (int)(readings[i] * readings[i] + readings[i] * 4))
KERNEL(divide, kept = kept * 3 + (int)(readings[i] / 4))

// AVX2 has the masked store that lets this be vectorised.
APART static size_t in_place(size_t size) {
  for (size_t i = 0; i < size; i++)
    if (valid[i])
      integers[i] = (int)readings[i];
  return size;
}

// The first loop earns these a version for AVX2, in which the rest must raise nothing new.
#define BESIDE_VECTORS(name, ...)                                                                  \
  APART static size_t name(size_t size) {                                                          \
    for (size_t i = 0; i < 2 * size; i++)                                                          \
      integers[i] = (int)((unsigned)integers[i] * integers[i] * integers[i] >> (i & 7));           \
    for (size_t i = 0; i < size / 4; i++)                                                          \
      __VA_ARGS__;                                                                                 \
    return size;                                                                                   \
  }

BESIDE_VECTORS(guarded, if (valid[i] && wholes[i] != 0) doubles[i] = 8 / readings[i])
BESIDE_VECTORS(rounded, doubles[i] = round((double)i / 4))

static void fill(int unusual) {
  static const uint64_t awkward[] = {
      0x7e37e43c8800759c, 0x7ff8000000000000, 0x7ff4000000000000, 0xfff0000000000000, 1,
      0x3fb999999999999a};
  for (int i = 0; i < SIZE; i++) {
    valid[i] = below(2);
    wholes[i] = below(250) * 4LL;
    readings[i] = (double)wholes[i];
    if (unusual && !valid[i]) {
      memcpy(&readings[i], &awkward[below(6)], sizeof(double));
      wholes[i] = INT64_MAX - i;
    }
  }
}

int main(int count, char **arguments) {
  size_t (*const kernels[])(size_t) = {to_integer, to_single, from_integer, copy,    compare,
                                       long_arm,   divide,    in_place,     guarded, rounded};
  (void)arguments;
  for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++) {
    int raised = 0;
    for (int round = 0; round < ROUNDS; round++) {
      if (round % 16 == 0)
        fill(count > 1);
      feclearexcept(FE_ALL_EXCEPT);
      // Whatever raised no flag in the earlier rounds must not trap in the last.
      feenableexcept(round == ROUNDS - 1 ? FE_ALL_EXCEPT & ~raised : 0);
      note(kernels[k](SIZE - round % 3));
      raised |= fetestexcept(FE_ALL_EXCEPT);
      fedisableexcept(FE_ALL_EXCEPT);
    }
    note_bytes(integers, sizeof integers);
    note_bytes(singles, sizeof singles);
    note_bytes(doubles, sizeof doubles);
    printf("kernel %zu raised %#x\n", k, raised);
    report("results");
  }
  return 0;
}
