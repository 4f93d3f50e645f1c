// Each form of `divisors` takes the division off the usual path, and is right for any operands.
// RUN: %clang -O2 %create=%t.fb %s -o %t %runtime && %t 104729 > /dev/null
// RUN: %clang -O2 %use=%t.fb -Rpass=instr -Xclang -llvm-verify-each %s -o %t.fast 2> %t.remarks
// RUN: FileCheck %s --check-prefix=REMARK < %t.remarks
// RUN: %clang -O2 %use=%t.fb -fplugin-arg-instr-disable=avx2 -S %s -o %t.s && FileCheck %s < %t.s
// RUN: %clang -O2 %use=%t.fb -fplugin-arg-instr-disable=divisors,avx2 -S %s -o %t.s && not FileCheck %s < %t.s
// RUN: %clang -O2 %s -o %t.plain
// RUN: %t.plain > %t.expected && %t.fast > %t.got && cmp %t.expected %t.got
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline))

// LLVM would merge the two arms again if it were allowed to.
// CHECK-LABEL: digits:
// CHECK:       cmpl $10,
// CHECK-NOT:   div
// CHECK:       imulq
// CHECK-NOT:   div
// CHECK:       retq
// REMARK-DAG: .c:[[#@LINE+1]]:{{.*}} divisors: the divisor was 10 in 100%
APART uint32_t digits(uint32_t x, uint32_t d) { return x / d * 5 + x % d; }

// CHECK-LABEL: power:
// CHECK-NOT:   idiv
// CHECK:       {{bsf|tzcnt}}
// REMARK-DAG: .c:[[#@LINE+1]]:{{.*}} divisors: the divisor was a power of two in 100%
APART int32_t power(int32_t x, int32_t d) { return x % d + 3U * (x / d); }

// CHECK-LABEL: wide:
// CHECK:       __instr_reciprocal
// CHECK-NOT:   div
// CHECK:       mulq
// REMARK-DAG: .c:[[#@LINE+1]]:{{.*}} divisors: the divisor stayed the same in 100%
APART uint64_t wide(uint64_t x, uint64_t d) { return x % d + 3 * (x / d); }
// CHECK-LABEL: narrow:
// CHECK:       __instr_reciprocal
APART uint32_t narrow(uint32_t x, uint32_t d) { return x % d + 3 * (x / d); }
// CHECK-LABEL: signed_wide:
// CHECK:       __instr_reciprocal
APART uint64_t signed_wide(int64_t x, int64_t d) { return x % d + UINT64_C(3) * (x / d); }
// CHECK-LABEL: signed_narrow:
// CHECK:       __instr_reciprocal
APART uint32_t signed_narrow(int32_t x, int32_t d) { return x % d + 3U * (x / d); }

// CHECK-LABEL: changing:
// CHECK-NOT:   __instr_reciprocal
// CHECK:       .cfi_endproc
APART uint64_t changing(uint64_t x, uint64_t d) { return x % d; }

// Numbers of every length, and often those next to a power of two.
static uint64_t draw(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005 + 1442695040888963407;
  const unsigned shift = state >> 58;
  const uint64_t number = state >> 56 & 1 ? (state ^ state >> 29) >> shift
                                          : (UINT64_C(1) << shift) + (state >> 40) % 3 - 1;
  return state >> 55 & 1 ? number : -number;
}

int main(int count, char **arguments) {
  uint64_t sum = 0;
  if (count > 1) {
    const int prime = (int)strtol(arguments[1], NULL, 10);
    for (int i = 0; i < 20000; i++)
      sum += digits(i, 10) + power(i, 1 << i % 8) + wide(i, prime) + narrow(i, prime) +
             signed_wide(i, prime) + signed_narrow(i, prime) + changing(sum, prime + i);
  }
  // A divisor stays long enough for its reciprocal to be kept, which the next one then meets.
  for (int round = 0; count == 1 && round < 4000; round++) {
    const uint64_t d = round % 50 ? draw() : 10;
    for (int i = 0; (uint32_t)d != 0 && (int32_t)d != -1 && i < 300; i++) {
      const uint64_t x = i % 3 ? draw() : draw() / d * d - i % 2;
      sum = sum * 31 + digits(x, d) + power((int32_t)x, (int32_t)d) + wide(x, d) + narrow(x, d) +
            signed_wide((int64_t)x, (int64_t)d) + signed_narrow((int32_t)x, (int32_t)d);
    }
  }
  printf("%llu\n", (unsigned long long)sum);
  return 0;
}
