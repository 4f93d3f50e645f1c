// A hot function starts a cache line, and so does a hot basic block that is only jumped to, if that
// takes little padding. Cold code is left as it is.
// UNSUPPORTED: clang-19, clang-20
// RUN: %check_transform alignment %t %s
// RUN: llvm-nm %t.fast | FileCheck %s --check-prefix=ADDRESS
// ADDRESS: {{[048c]}}0 T choose
// REMARK: remark: alignment: {{[0-9]+}} places
#include "../support/program.h"

volatile unsigned sinks[4];

// CHECK: .globl choose
// CHECK-NEXT: .p2align 6
// CHECK: .p2align 6, {{(0x90)?}}, 24
// CHECK-NEXT: .LBB
// CHECK: .cfi_endproc
APART unsigned choose(unsigned x) {
  if (x % 2) {
    sinks[0] = x;
    return sinks[1] * 3;
  }
  sinks[1] = x;
  sinks[2] = x + 1;
  return sinks[0] + 5;
}

// CHECK: .globl once
// CHECK-NOT: .p2align 6
// CHECK: .cfi_endproc
APART void once(void) { sinks[3] = 1; }

int main(int count, char **arguments) {
  (void)arguments;
  once();
  for (unsigned i = 0; i < 50000; i++)
    note(choose(i * count));
  report("results");
  return 0;
}
