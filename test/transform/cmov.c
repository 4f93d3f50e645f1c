// The maxima of an alignment score lie on the loop's longest chain, so LLVM's back end would turn
// them into branches, though they go either way.
// UNSUPPORTED: clang-19, clang-20
// RUN: %check_transform cmov %t %s -fplugin-arg-instr-disable=branchless,avx2
// REMARK: remark: cmov: {{[0-9]+}} conditional moves that ran an estimated
#include "../support/program.h"

enum { SIZE = 1000 };
int scores[SIZE], places[SIZE];

// CHECK-LABEL: {{^}}best_path:
// CHECK: Loop Header
// CHECK: cmov
// CHECK: .cfi_endproc
APART int best_path(int best, int size) {
#pragma nounroll
  for (int i = 0; i < size; i++) {
    const int other = places[i];
    best = scores[best] > i % 8 * 125 ? other : i;
  }
  return best;
}

int main(int count, char **arguments) {
  (void)arguments;
  for (int i = 0; i < SIZE; i++) {
    scores[i] = (int)below(SIZE / count);
    places[i] = (int)below(SIZE);
  }
  for (int round = 0; round < 200; round++)
    note(best_path(round, SIZE - count));
  report("results");
  return 0;
}
