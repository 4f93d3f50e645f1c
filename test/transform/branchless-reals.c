// A select of floating-point values that goes both ways does not become a branch.
// RUN: %check_transform branchless %t %s -fplugin-arg-instr-disable=avx2
#include "../support/program.h"

enum { SIZE = 1024 };
float samples[SIZE];

// CHECK-LABEL: {{^}}apply_sign:
// CHECK-NOT: {{^.j}}
// CHECK: cmov
// CHECK-NOT: {{^.j}}
// CHECK: .cfi_endproc
APART float apply_sign(float value, int negative) {
  // REMARK: .c:[[#@LINE+1]]:{{.*}} branchless: it went the rarer way {{[0-9]+}}% of the time
  return negative ? -value : value;
}

// The back end puts the division under a branch, where it raises no exception.
// CHECK-LABEL: {{^}}divide:
// CHECK-NOT: cmov
// CHECK: .cfi_endproc
APART float divide(float value, float divisor, int valid) {
  return valid ? value / divisor : value;
}

int main(int count, char **arguments) {
  (void)arguments;
  for (int round = 0; round < 20; round++)
    for (int i = 0; i < SIZE; i++) {
      const float value = count > 1 && i % 3 ? __builtin_nanf("5") : (float)below(100);
      samples[i] = divide(apply_sign(value, (int)below(2)), 3, (int)below(2));
    }
  note_bytes(samples, sizeof samples);
  report("results");
  return 0;
}
