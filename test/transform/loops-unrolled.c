// A hot loop of known length is unrolled completely, though it is too large for LLVM's own limit.
// RUN: %check_transform loops %t %s -fplugin-arg-instr-disable=avx2
#include "../support/program.h"

enum { TAPS = 14 };
int32_t samples[4 * TAPS], weights[4 * TAPS];

#define PRODUCT(i) (int32_t)((int64_t)samples[i] * weights[i] >> 32)
#define FILTER(name, ...)                                                                       \
  APART uint32_t name(uint32_t sum) {                                                              \
    __VA_ARGS__ for (int i = 0; i < 4 * TAPS; i += 4) sum =                                             \
        sum * 3 + PRODUCT(i) + PRODUCT(i + 1) + PRODUCT(i + 2) + PRODUCT(i + 3);                   \
    return sum;                                                                                    \
  }

// CHECK-LABEL: {{^}}hot:
// CHECK-NOT: Loop Header
// CHECK: .cfi_endproc
// REMARK: .c:[[#@LINE+1]]:{{.*}} loops: unrolled completely: it makes 14 trips
FILTER(hot, )

// CHECK-LABEL: {{^}}rare:
// CHECK: Loop Header
// CHECK: .cfi_endproc
FILTER(rare, )

// CHECK-LABEL: {{^}}forbidden:
// CHECK: Loop Header
// CHECK: .cfi_endproc
FILTER(forbidden, _Pragma("nounroll"))

// A sum that must be added up in order cannot be vectorised, so it may be longer.
// CHECK-LABEL: {{^}}in_order:
// CHECK-NOT: Loop Header
// CHECK: .cfi_endproc
APART double in_order(double sum) {
  // REMARK: .c:[[#@LINE+1]]:{{.*}} loops: unrolled completely: it makes 28 trips
  for (int i = 0; i < 4 * TAPS; i += 2)
    sum += (double)samples[i] * weights[i] - (double)samples[i + 1] * weights[i + 1];
  return sum;
}

int main(int count, char **arguments) {
  (void)arguments;
  for (int i = 0; i < 4 * TAPS; i++) {
    samples[i] = (int32_t)(below(65536) << 16) / count;
    weights[i] = (int32_t)(below(65536) << 16);
  }
  for (uint32_t round = 0; round < 20000; round++)
    note(hot(round) + forbidden(round) + (round % 1000 ? 0 : rare(round)));
  for (uint32_t round = 0; round < 20000; round++)
    note((int64_t)(in_order(round) / 1024));
  report("results");
  return 0;
}
