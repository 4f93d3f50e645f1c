// RUN: instr cc -O2 --create=%t.fb %s -o %t && %t
// RUN: instr order -o %t.order %t.fb && FileCheck %s --match-full-lines --input-file=%t.order

// A hot function follows its most frequent caller, even through a pointer.
// CHECK:      busy_loop
// CHECK-NEXT: busy_leaf
// CHECK-NEXT: other_loop
// CHECK-NEXT: other_leaf
// The rest come as a walk from main reaches them, then what the C library called.
// CHECK-NEXT: main
// CHECK-NEXT: start
// CHECK-NEXT: nested
// CHECK-NEXT: finish
// CHECK-NEXT: at_load
// CHECK-NOT:  {{.}}

// RUN: instr cc -O2 --use=%t.fb -ffunction-sections -fuse-ld=lld %s -o %t \
// RUN:   -Wl,--symbol-ordering-file=%t.order
// RUN: llvm-nm -n %t | grep -oE '[a-z]+_(loop|leaf)$' | diff - <(head -4 %t.order)

#define KEPT __attribute__((noinline))

volatile int sink;

KEPT void other_leaf(void) {
  sink++;
}

KEPT void busy_leaf(void) {
  sink += 2;
}

void (*volatile leaf)(void) = busy_leaf;

KEPT void other_loop(void) {
  busy_leaf();
  for (int i = 0; i < 10000; i++)
    other_leaf();
}

KEPT void busy_loop(void) {
  for (int i = 0; i < 100000; i++)
    leaf();
}

KEPT void never(void) {
  sink = 3;
}

KEPT void nested(void) {
  sink = 4;
}

KEPT void start(void) {
  nested();
}

KEPT void finish(void) {
  if (sink < 0)
    never();
}

__attribute__((constructor)) void at_load(void) {
  sink = 5;
}

int main(void) {
  start();
  other_loop();
  busy_loop();
  finish();
  return 0;
}
