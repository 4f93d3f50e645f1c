// A small loop that runs long starts a cache line.
// RUN: %check_transform loops %t %s -fplugin-arg-instr-disable=alignment
#include "../support/program.h"

unsigned data[4096];

// CHECK-LABEL: {{^}}sum:
// CHECK: .p2align 6
// CHECK-NEXT: Inner Loop Header
// CHECK: .cfi_endproc
APART unsigned sum(const unsigned *items, unsigned count) {
  unsigned total = 0;
  // REMARK: remark: loops: aligned
  for (unsigned i = 0; i < count; i++)
    total = total * 3 + items[i];
  return total;
}

int main(int count, char **arguments) {
  (void)arguments;
  for (int i = 0; i < 4096; i++)
    data[i] = below(1000);
  for (unsigned i = 0; i < 50000; i++)
    note(sum(data + i % 64, count > 1 ? below(100) : 90 + i % 9));
  report("results");
  return 0;
}
