// A loop whose runs are all short is neither vectorised nor unrolled.
// LLVM often finds that out from the average, so its own rules for short loops are turned off here.
// RUN: %check_transform loops %t %s -fplugin-arg-instr-disable=jumps \
// RUN:   -mllvm -flat-loop-tripcount-threshold=0 -mllvm -unroll-allow-peeling=0 \
// RUN:   -mllvm -vectorizer-min-trip-count=0
#include "../support/program.h"

unsigned data[4096];

// CHECK-LABEL: {{^}}sum:
// CHECK-NOT: mm0
// CHECK: addl (
// CHECK-NOT: {{mm0|addl .*\(}}
// CHECK: .cfi_endproc
APART unsigned sum(const unsigned *items, unsigned count) {
  unsigned total = 0;
  // REMARK: remark: loops: not unrolled or vectorised
  for (unsigned i = 0; i < count; i++)
    total += items[i];
  return total;
}

int main(int count, char **arguments) {
  (void)arguments;
  for (int i = 0; i < 4096; i++)
    data[i] = below(1000);
  for (unsigned i = 0; i < 50000; i++)
    note(sum(data + i % 64, count > 1 ? below(100) : 2 + i % 2));
  report("results");
  return 0;
}
