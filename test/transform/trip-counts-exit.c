// `arguments` leaves a general version of `find`, in which LLVM sees that the only exit that training
// took is impossible. Its loop must not seem to run for ever.
// RUN: %clang -O2 %create=%t.fb %s -o %t %runtime && %t
// RUN: %clang -O2 %use=%t.fb -Rpass=instr -S -emit-llvm %s -o %t.ll 2>&1 | grep arguments:
// RUN: opt -passes='print<block-freq>' -disable-output %t.ll 2>&1 | FileCheck %s
// CHECK:     block-frequency-info: find
// CHECK-NOT: count = {{[0-9]{8}[0-9]*}}
#include "../support/program.h"

APART unsigned find(int is_thorough, unsigned sum) {
  for (unsigned step = 1; step; step = below(65536) + 1 + is_thorough * sum) {
    sum += step % (is_thorough + 7);
    if (!is_thorough && step % 8 == 0)
      return sum;
  }
  return 0;
}

int main(int count, char **arguments) {
  (void)arguments;
  for (int i = 0; i < 50000; i++)
    note(find(count > 1, i));
  report("exit");
  return 0;
}
