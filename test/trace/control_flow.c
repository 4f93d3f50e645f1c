// A program gives the same results when it keeps switching between its original and traced code.
// RUN: %clang -O2 %s -o %t.plain && %t.plain > %t.expected
// RUN: %{cc} -O2 -g %{collect}=memory-trace,call-trace %s -o %t %runtime
// RUN: %t | diff - %t.expected && %{totals} | FileCheck %s
// RUN: env INSTR_TRACE_BURST=7:3 %t | diff - %t.expected && %{totals}
// RUN: %{cc} -O0 %{collect}=memory-trace,call-trace,dead-writes %s -o %t %runtime
// RUN: %{fresh} INSTR_TRACE_BURST=30:2 %t | diff - %t.expected && %{totals}
// RUN: %{cc} -O2 -flto=thin -fuse-ld=lld %{collect}=call-trace %s -o %t %runtime
// RUN: %{fresh} %t | diff - %t.expected && %{totals} | FileCheck %s
// CHECK: open 0
// CHECK: interpret return 20
// CHECK: sum return 20
// CHECK: tangle return 20
// CHECK: turn return 20
#include "Inputs/test.h"

#include <stdarg.h>

typedef struct {
  unsigned parts[9];
} large;
unsigned table[64];

NOINLINE unsigned interpret(const char *code, unsigned value) {
  static const void *const labels[] = {&&add, &&mix, &&end};
  goto *labels[*code++ - '0'];
add:
  value += table[value % 64]++;
  goto *labels[*code++ - '0'];
mix:
  for (unsigned i = 0; i < value % 5; i++)
    table[(value + i) % 64] ^= value;
  value = value * 31 + 1;
  goto *labels[*code++ - '0'];
end:
  return value;
}

NOINLINE unsigned tangle(unsigned value) {
  unsigned scratch[value % 7 + 1];
  unsigned trips = 0;
  scratch[value % 7] = value;
  KEEP(scratch);
  if (value & 1)
    goto inside;
  while (trips < 20) {
    value += table[trips] + scratch[sizeof scratch / sizeof *scratch - 1];
  inside:
    table[trips++] = value;
  }
  return value;
}

NOINLINE unsigned sum(int count, ...) {
  va_list list;
  va_start(list, count);
  unsigned total = 0;
  while (count--)
    total += va_arg(list, unsigned);
  va_end(list);
  return total;
}

NOINLINE large turn(large value) {
  value.parts[value.parts[0] % 9] += 3;
  return value;
}

int main(void) {
  large state = {{1}};
  for (unsigned i = 0; i < 20; i++) {
    state = turn(state);
    state.parts[0] = sum(3, interpret("0110100112", state.parts[0]), tangle(state.parts[i % 9]), i);
    printf("%u\n", state.parts[0]);
  }
}
