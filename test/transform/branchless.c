// A branch that predicts badly becomes conditional moves, and is reported only if it does.
// RUN: %check_transform branchless %t %s
// RUN: test $(grep -c 'remark: branchless' %t.remarks) = 2
// Clang lists other features for some processors.
// RUN: %clang -O2 -march=znver3 %use=%t.fb -S %s -o - | FileCheck %s
// The optimiser, run again as in an LTO link, does not bring the branches back.
// RUN: %clang -O2 %use=%t.fb -S -emit-llvm %s -o %t.ll
// RUN: %clang -O2 -S %t.ll -o - | FileCheck %s
#include "../support/program.h"

int tallies[16];
int kept[64];
volatile int sink;

// CHECK-LABEL: {{^}}count:
// CHECK-NOT: {{^[[:space:]]j}}
// CHECK: cmov
// CHECK-NOT: {{^[[:space:]]j}}
// CHECK: .cfi_endproc
APART void count(const int *coin, int slot) {
    // REMARK-DAG: .c:[[#@LINE+1]]:{{.*}} branchless: a predictor missed {{[45][0-9]}}%
    if (*coin)
      tallies[slot] += 3;
}

// The conversion gets a zero while its arm is idle.
// CHECK-LABEL: {{^}}convert:
// CHECK: cmov
// CHECK: cvttsd2si
// CHECK-NOT: {{^[[:space:]]j}}
// CHECK: .cfi_endproc
APART void convert(const int *coin, double value, int slot) {
    // REMARK-DAG: .c:[[#@LINE+1]]:{{.*}} branchless: a predictor missed
    if (*coin)
      kept[slot] = (int)value;
}

// A volatile store keeps its branch.
// CHECK-LABEL: {{^}}announce:
// CHECK-NOT: cmov
// CHECK: .cfi_endproc
APART void announce(const int *coin) {
    if (*coin)
      sink = 1;
}

int main(int arguments, char **unused) {
  (void)unused;
  for (int i = 0; i < 50000; i++) {
    const int coin = arguments > 1 ? i % 3 : (int)below(2);
    count(&coin, i % 16);
    convert(&coin, i * 0.75, i % 64);
    announce(&coin);
  }
  note_bytes(tallies, sizeof tallies);
  note_bytes(kept, sizeof kept);
  report("results");
  return 0;
}
