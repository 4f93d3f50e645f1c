// A hot function need not save registers for the sake of a call that it seldom makes.
// RUN: %check_transform cold-calls %t %s
#include <stdio.h>

static volatile unsigned limit = 1;

// REMARK: .c:[[#@LINE+1]]:{{.*}} cold-calls: it keeps its callers' registers
__attribute__((noinline)) static void grow(unsigned least) { limit = 2 * least; }

// CHECK-LABEL: append:
// CHECK-NOT:   pushq %r{{bx|bp|1[2-5]}}
// CHECK:       .cfi_endproc
__attribute__((noinline)) unsigned append(unsigned size, unsigned a, unsigned b, unsigned c) {
  if (size >= limit)
    grow(size);
  return limit * a + (limit ^ b) * (limit - c) + size;
}

int main(int count, char **arguments) {
  unsigned sum = 0;
  for (unsigned i = 0; i < 100000; i++) {
    if (count > 1)
      limit = i % 3;
    sum += append(i, sum, i % 5, 7);
  }
  printf("%u\n", sum);
  return arguments == NULL;
}
