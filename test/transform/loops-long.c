// A loop whose average run is short is vectorised all the same if most of its work is in long runs.
// Only from LLVM 22 on can a hint give the trip count.
// UNSUPPORTED: clang-19, clang-20, clang-21
// RUN: %check_transform loops %t %s -fplugin-arg-instr-disable=avx2
#include "../support/program.h"

unsigned data[4096];

// CHECK-LABEL: {{^}}sum:
// CHECK-COUNT-3: paddd
// CHECK: .cfi_endproc
APART unsigned sum(const unsigned *items, unsigned count) {
  unsigned total = 0;
  // REMARK: remark: loops: vectorised: {{[789].}}% of its work
  for (unsigned i = 0; i < count; i++)
    total += items[i];
  return total;
}

int main(int count, char **arguments) {
  (void)arguments;
  for (int i = 0; i < 4096; i++)
    data[i] = below(1000);
  for (unsigned i = 0; i < 50000; i++)
    note(sum(data + i % 64, count > 1 ? below(100) : i % 200 ? 2 : 2000));
  report("results");
  return 0;
}
