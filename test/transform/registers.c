// A variable that a test has found to be zero is not set to zero again.
// RUN: %check_transform registers %t %s -fplugin-arg-instr-disable=jumps
// REMARK: remark: registers: {{[0-9]+}} addresses and constants
#include "../support/program.h"

volatile unsigned sink;

APART unsigned hook(unsigned step) { return sink = step % 3 == 0; }

// CHECK-LABEL: {{^}}run:
// CHECK: Inner Loop Header
// CHECK-NOT: {{xorl (%e..), %e..|movl \$0, %}}
// CHECK: .cfi_endproc
APART unsigned run(const unsigned char *code, unsigned trap) {
  for (; *code; code++) {
    if (trap)
      trap = hook(*code);
    if (*code == 200)
      trap = sink;
    sink = *code;
  }
  return trap;
}

int main(int count, char **arguments) {
  unsigned char code[200] = {0};
  (void)arguments;
  for (int round = 0; round < 500; round++) {
    for (int i = 0; i < 199; i++)
      code[i] = 1 + below(count > 1 ? 255 : 200);
    note(run(code, round % 2) + sink);
  }
  report("results");
  return 0;
}
