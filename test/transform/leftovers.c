// A function whose many short calls are inlined is still optimised for speed, since the one call
// that is left does most of the work.
// RUN: %clang -O2 %create=%t.fb %s -o %t.train %runtime && %t.train
// RUN: %clang -O2 %use=%t.fb -fplugin-arg-instr-disable=contexts,avx2,loops -S %s -o - | FileCheck %s
enum { LONG = 1 << 18, SHORT = 20 };
static unsigned items[LONG];
static volatile int short_size = SHORT;

// CHECK:       .section .text.hot.
// CHECK-NOT:   .section
// CHECK-LABEL: {{^}}add:
// CHECK:       paddd
// CHECK:       .cfi_endproc
void add(unsigned *to, int count) {
  for (int i = 0; i < count; i++)
    to[i] += 3;
}

static void (*volatile add_apart)(unsigned *, int) = add;

int main(void) {
  for (int round = 0; round < 100000; round++)
    add(items, short_size);
  add_apart(items, LONG);
  return items[0] == 0;
}
