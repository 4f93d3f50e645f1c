// A branch that goes both ways is not copied, since each copy would have to be learnt afresh.
// UNSUPPORTED: clang-19, clang-20
// RUN: %clang -O2 %create=%t.fb %s -o %t.train %runtime && %t.train
// RUN: %clang -O2 %use=%t.fb -S %s -o - | FileCheck %s
// CHECK-LABEL: {{^}}steer:
// CHECK:       12345
// CHECK-NOT:   12345
// CHECK:       .cfi_endproc
#include "../support/program.h"

volatile int sink;
volatile int other;

APART void steer(int first, int second) {
  if (first)
    other = other / first + sink;
  else
    sink += 2;
  sink ^= 3;
  sink ^= 4;
  if (second == 12345)
    sink *= 5;
}

int main(void) {
  for (int i = 0; i < 100000; i++)
    steer((int)below(2), 12345 + (int)below(2));
  return 0;
}
