// Lines have their counts and call targets, and a stock Clang turns them into weights.
// RUN: %{cc} %s -o %t %runtime && %t
// RUN: %instr export --to=llvm-sample -o %t.prof %t.fb
// RUN: llvm-profdata merge --sample -o %t.binary %t.prof
// RUN: FileCheck %s < %t.prof
// CHECK:      {{^}}main:{{[0-9]+}}:1
// CHECK:      {{^}} 2: 1000 note:1000
// CHECK-NEXT: {{^}} 3: 1000 tally:1000
// CHECK:      {{^}}note:{{[0-9]+}}:1001
// CHECK-NEXT: {{^}} 0: 1001
// CHECK-NEXT: {{^}} 1: 1001
// CHECK-NEXT: {{^}} 2: 900 tally:900
// CHECK:      {{^}}tally:{{[0-9]+}}:1900

// RUN: %clang -O2 -Werror -fprofile-sample-use=%t.prof -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s --check-prefix=USE
// USE-DAG: "function_entry_count", i64 190{{[01]}}
// USE-DAG: "branch_weights", i32 {{(90[01], i32 10[0-3]|10[0-3], i32 90[01])}}

static volatile int sink;

__attribute__((noinline)) void tally(void) {
  sink++;
}

static void (*volatile action)(void) = tally;

static void note(int x) {
  if (x % 10)
    tally();
}

int main(void) {
  for (int i = 0; i < 1000; i++) {
    note(i);
    action();
  }
  note(0);
  return 0;
}
