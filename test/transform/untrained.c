// A loop that training missed is vectorised and has its calls inlined, as in a plain build.
// RUN: %check_transform untrained %t %s
// REMARK-COUNT-2: remark: untrained: training never entered this loop
// Under -Os it is not optimised for speed, so no remark says so.
// RUN: %clang -Os %use=%t.fb -Rpass=instr -c %s -o %t.o 2>&1 | not grep 'remark: untrained'
#include "../support/program.h"

volatile int sink;

unsigned mix(unsigned x) {
  x = (x ^ x >> 3) + (x << 2 ^ 77) + (x >> 9 | 5) + (x << 7 & 999);
  return (x ^ x >> 5) + (x << 4 ^ 33) + (x >> 8 | 3) + (x << 6 & 555);
}

// CHECK-LABEL: {{^}}never_called:
// CHECK: paddd
// CHECK: .cfi_endproc
APART void never_called(unsigned *items, int count) {
  for (int i = 0; i < count; i++)
    items[i] = mix(items[i]);
}

// CHECK-LABEL: {{^}}never_entered:
// CHECK: paddd
// CHECK: .cfi_endproc
APART void never_entered(unsigned *items, int count) {
  if (items)
    for (int i = 0; i < count; i++)
      items[i] += mix(i);
  for (int i = 0; i < 100000; i++)
    sink = i;
}

int main(int count, char **arguments) {
  unsigned items[37] = {0};
  (void)arguments;
  never_entered(count > 1 ? items : NULL, 37);
  if (count > 1)
    never_called(items, 35);
  printf("%u %u %u\n", items[0], items[34], items[36]);
  return 0;
}
