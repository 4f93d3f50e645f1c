// Feedback becomes entry counts, weights, a summary, promoted calls and sized memory calls.
// RUN: %clang -O2 %create=%t.fb %s -o %t %runtime && %t
// RUN: %clang -O2 -Werror %use=%t.fb -S -emit-llvm %s -o - | FileCheck %s
#include <string.h>

#define APART __attribute__((noinline))
volatile int sink;

APART void left(void) { sink = 1; }
APART void right(void) { sink = 2; }

// What was measured outweighs what was expected.
// CHECK-LABEL: define {{.*}} @branch(
// CHECK-SAME: #[[HOT:[0-9]+]] {{.*}}!prof ![[ENTRY:[0-9]+]]
// CHECK: br i1 {{.*}} !prof ![[BRANCH:[0-9]+]]
APART void branch(int x) {
  if (__builtin_expect(x < 9000, 0))
    left();
  else
    right();
}

// CHECK-LABEL: define {{.*}} @choose(
// CHECK: ], {{.*}}!prof ![[SWITCH:[0-9]+]]
APART void choose(int x) {
  switch (x % 10) {
  case 1:
    left();
    break;
  case 5:
    right();
    break;
  default:
    sink = x;
  }
}

// CHECK-LABEL: define {{.*}} @indirect(
// CHECK: icmp eq ptr {{.*}}, @left
// CHECK: call void @left()
APART void indirect(void (*f)(void)) { f(); }

// CHECK-LABEL: define {{.*}} @copy(
// CHECK: icmp eq i64 {{.*}}, 24
// CHECK: @llvm.memcpy{{.*}}i64 24
APART void copy(char *to, const char *from, size_t size) { memcpy(to, from, size); }

// CHECK: define {{.*}} @unused({{.*}} #[[COLD:[0-9]+]]
APART void unused(void) { sink = 3; }

int main(void) {
  static char a[64], b[64];
  for (int i = 0; i < 10000; i++) {
    branch(i);
    choose(i);
    indirect(i % 50 ? left : right);
    copy(a, b, i % 50 ? 24 : i % 64);
  }
  return 0;
}

// CHECK-DAG: attributes #[[HOT]] = {{.*}}inlinehint
// CHECK-DAG: attributes #[[COLD]] = { cold
// CHECK-DAG: !"ProfileSummary"
// CHECK-DAG: ![[ENTRY]] = !{!"function_entry_count", i64 10000}
// CHECK-DAG: ![[BRANCH]] = !{!"branch_weights", i32 9000, i32 1000}
// CHECK-DAG: ![[SWITCH]] = !{!"branch_weights", i32 8000, i32 1000, i32 1000}
