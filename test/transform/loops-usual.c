// A hot loop whose length is a variable gets a copy for each length that it usually has. Any other
// length takes the original loop.
// RUN: %check_transform loops %t %s -fplugin-arg-instr-disable=avx2
#include "../support/program.h"

enum { LONGEST = 40 };
uint32_t samples[LONGEST];

#define HASH(name, ...)                                                                            \
  APART uint32_t name(uint32_t sum, int length) {                                                  \
    __VA_ARGS__ for (int i = 0; i < length; i++) sum = sum * 77 + samples[i];                      \
    return sum;                                                                                    \
  }

// CHECK-LABEL: {{^}}one_length:
// CHECK: cmp{{[lq]}} $6,
// CHECK: samples+20(%rip)
// CHECK: .cfi_endproc
// REMARK-DAG: .c:[[#@LINE+1]]:{{.*}} loops: has a copy for 6 trips, which 100% of its runs make
HASH(one_length, )

// CHECK-LABEL: {{^}}two_lengths:
// CHECK-DAG: cmp{{[lq]}} $8,
// CHECK-DAG: cmp{{[lq]}} $16,
// CHECK-DAG: samples+60(%rip)
// CHECK: .cfi_endproc
// REMARK-DAG: .c:[[#@LINE+2]]:{{.*}} loops: has a copy for 8 trips
// REMARK-DAG: .c:[[#@LINE+1]]:{{.*}} loops: has a copy for 16 trips
HASH(two_lengths, )

// CHECK-LABEL: {{^}}any_length:
// CHECK-NOT: samples+
// CHECK: .cfi_endproc
HASH(any_length, )

// CHECK-LABEL: {{^}}forbidden:
// CHECK-NOT: samples+
// CHECK: .cfi_endproc
HASH(forbidden, _Pragma("nounroll"))

int main(int count, char **arguments) {
  (void)arguments;
  for (int i = 0; i < LONGEST; i++)
    samples[i] = below(65536);
  for (uint32_t round = 0; round < 50000; round++) {
    const int any = (int)below(LONGEST + 2) - 1;
    note(one_length(round, count > 1 ? any : 5 + count));
    note(two_lengths(round, count > 1 ? any : 8 << below(2)));
    note(any_length(round, any));
    note(forbidden(round, count > 1 ? any : 5 + count));
  }
  report("results");
  return 0;
}
