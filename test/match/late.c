// A second round counts the optimised code, and the final build applies both rounds.
// RUN: %clang -O2 %create=%t.fb %s -o %t %runtime && %t
// RUN: %counts %t.fb > %t.before
// RUN: %clang -O2 %use=%t.fb -fplugin-arg-instr-create=%t.fb -Xclang -llvm-verify-each %s -o %t \
// RUN:   %runtime && %t other input
// RUN: %counts %t.fb | diff %t.before -
// RUN: %clang -O2 -Werror %use=%t.fb -S -emit-llvm %s -o - | FileCheck %s
volatile int sink;
__attribute__((noinline)) void note(void) { sink++; }

// CHECK: define {{.*}} @work(
// CHECK: br i1 {{.*}} !prof ![[WEIGHTS:[0-9]+]]
// CHECK: ![[WEIGHTS]] = !{!"branch_weights", i32 300, i32 700}
__attribute__((noinline)) void work(int i, int limit) {
  if (i < limit)
    note();
}

int main(int count, char **arguments) {
  (void)arguments;
  for (int i = 0; i < 1000; i++)
    work(i, 100 * count);
  return 0;
}
