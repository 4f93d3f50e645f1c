// A loop that training missed is vectorised and has its calls inlined, as in a plain build.
// RUN: %clang -O2 %create=%t.fb %s -o %t %runtime && %t
// RUN: %clang -O2 %use=%t.fb -S -emit-llvm %s -o - | FileCheck %s
// RUN: %clang -O2 %use=%t.fb -fplugin-arg-instr-disable=untrained -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s --check-prefix=OFF
// OFF-NOT: <4 x i32>
volatile int sink;

unsigned mix(unsigned x) {
  x = (x ^ x >> 3) + (x << 2 ^ 77) + (x >> 9 | 5) + (x << 7 & 999);
  return (x ^ x >> 5) + (x << 4 ^ 33) + (x >> 8 | 3) + (x << 6 & 555);
}

// CHECK-LABEL: define {{.*}} @never_called(
// CHECK: <4 x i32>
void never_called(unsigned *items, int count) {
  for (int i = 0; i < count; i++)
    items[i] = mix(items[i]);
}

// CHECK-LABEL: define {{.*}} @never_entered(
// CHECK: <4 x i32>
__attribute__((noinline)) void never_entered(unsigned *items, int count) {
  if (items)
    for (int i = 0; i < count; i++)
      items[i] += mix(i);
  for (int i = 0; i < 100000; i++)
    sink = i;
}

// CHECK-LABEL: define {{.*}} @main(
int main(int count, char **arguments) {
  never_entered((unsigned *)arguments[count], count);
  return 0;
}
