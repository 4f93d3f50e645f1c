// Runs of builds at -O0 and -O2, whose graphs differ, all count. So do those of a file that was
// reached through a link, which release 0.2.0 did not resolve.
// RUN: mkdir -p %t/real && cp %s %t/real/m.c && ln -s real %t/link && cd %t
// RUN: %clang -O0 %create=fb real/m.c %runtime -o slow && ./slow 2 3
// RUN: %clang -O2 %create=fb real/m.c %runtime -o fast && ./fast 10 7
// RUN: %clang -O2 %create=fb -ffile-prefix-map=$(pwd -P)/real=%t/link $(pwd -P)/real/m.c %runtime \
// RUN:   -o linked && ./linked 5 7
// RUN: for level in -O0 -O2; do %clang $level -Werror %use=fb real/m.c -S -emit-llvm -o - \
// RUN:   -Xclang -disable-O0-optnone -mllvm -print-after=inferattrs -mllvm -print-module-scope \
// RUN:   2>&1 | FileCheck %s || exit; done
// RUN: %clang -O2 %use=fb -Rpass=instr -c real/m.c 2>&1 | FileCheck %s --check-prefix=DIVISOR
// RUN: %instr applied --json fb m.o | jq -e '.exact.percent == 100'
#include <stdlib.h>

volatile int sink;

// CHECK-DAG: !"function_entry_count", i64 30000}
// CHECK-DAG: !"branch_weights", i32 8000, i32 22000}
// DIVISOR: 7{{.*}}77
__attribute__((noinline)) void step(int n, int period, int divisor) {
  for (int round = 0; round < 1; round++) {
    int scoped[2] = {n, divisor};
    if (n % 100 < 100 / period)
      break;
    sink = scoped[0] / scoped[sink < 0 ? 0 : 1];
  }
}

int main(int argc, char **argv) {
  for (int n = 0; argc == 3 && n < 10000; n++)
    step(n, (int)strtol(argv[1], NULL, 10), (int)strtol(argv[2], NULL, 10));
}
