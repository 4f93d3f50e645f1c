// Versions for AVX2 call one another directly, and functions keep their addresses. A processor that
// lacks any one of the features runs the baseline versions.
// RUN: %check_transform avx2 %t %s -fplugin-arg-instr-disable=arguments
// RUN: %t.plain other > %t.expected
// RUN: for cpu in qemu64 max,-avx2 max,-abm max,-bmi2 max,-movbe max,-popcnt max; do \
// RUN:   qemu-x86_64 -cpu $cpu -d in_asm -D %t.$cpu.log %t.fast other > %t.got || exit 1; \
// RUN:   diff %t.expected %t.got || exit 1; \
// RUN: done
// RUN: grep -q '^IN: search\.avx2' %t.max.log
// RUN: not grep '^IN: .*\.avx2' %t.qemu64.log %t.max,*.log
// The link step makes the same versions.
// RUN: %instr cc --use=%t.fb -O2 -g -fplugin-arg-instr-disable=arguments %s -lm -o %t.linked
// RUN: %t.linked other | diff %t.expected -
// RUN: llvm-objdump -d %t.linked | grep 'call.*<weight\.avx2>'
// REMARK-DAG: avx2: processors with AVX2 get a version of their own, estimated at
// REMARK-DAG: avx2: processors with AVX2 get a version of their own, to call others directly
#include "../support/program.h"

#include <math.h>

enum { SIZE = 256 };
uint64_t boards[SIZE];
double levels[SIZE];

// A call of this saves too little to pay for a test of its own.
APART int weight(uint64_t board) {
  return __builtin_popcountll(board);
}

// It gains nothing itself, is recursive, and has a large frame.
APART int search(int from, int to) {
  volatile char frame[4096];
  frame[from] = 1;
  if (to - from > SIZE / 4)
    return search(from, (from + to) / 2) * 3 + search((from + to) / 2, to);
  int sum = 0;
  for (int i = from; i < to; i++)
    sum += weight(boards[i]) * frame[from];
  return sum;
}

// Only a pointer leads here.
static int magnitudes(int from, int to) {
  int sum = 0;
  for (int i = from; i < to; i++)
    sum += __builtin_clzll(boards[i] | 1) + (int)floor(levels[i]);
  return sum;
}

int (*volatile measure)(int, int) = magnitudes;

// CHECK-LABEL: {{^}}search:
// CHECK-DAG: j{{.*}} search.avx2
// CHECK-DAG: j{{.*}} search.baseline
// CHECK-LABEL: {{^}}weight.avx2:
// CHECK-NOT: __instr
// CHECK: popcnt
// CHECK-LABEL: {{^}}magnitudes.avx2:
// CHECK-DAG: lzcnt
// CHECK-DAG: vroundsd
// CHECK-LABEL: {{^}}search.avx2:
// CHECK-DAG: call{{.*}} search.avx2
// CHECK-DAG: call{{.*}} weight.avx2
// CHECK-LABEL: {{^}}search.baseline:
// CHECK-DAG: call{{.*}} search.baseline
// CHECK-DAG: call{{.*}} weight.baseline
int main(int count, char **arguments) {
  (void)arguments;
  for (int i = 0; i < SIZE; i++) {
    boards[i] = (uint64_t)below(65536) * below(65536) << below(32);
    levels[i] = (below(2000) - 1000.0) / 8;
  }
  for (int round = 0; round < (count > 1 ? 20 : 500); round++)
    note(search(round % 5, SIZE) + measure(round % 7, SIZE));
  note(measure == magnitudes);
  report("results");
  return 0;
}
