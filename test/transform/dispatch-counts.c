// The counts of an interpreter's machine code stay near the truth, though each handler has a jump
// to every other.
// REQUIRES: clang-22
// RUN: %clang -O2 %create=%t.fb %s -o %t %runtime && %t
// RUN: %clang -O2 %use=%t.fb -Rpass=instr -S %s -o %t.s 2>&1 | FileCheck %s
#include "../support/program.h"

enum { STEPS = 50000 };

static volatile int is_traced;

#define NEXT if (is_traced) report("step"); goto *handlers[*code++]
#define HANDLER(name, factor) name: if (below(16)) { value = value * (factor) + 1; note(value); } else { value /= (factor); note_bytes(code, value % 4); } NEXT

// CHECK: jumps: {{[0-9]+}} jumps that were taken an estimated {{[4-6][0-9][0-9][0-9][0-9]}} times
APART static unsigned run(const unsigned char *code) {
  static const void *const handlers[] = {&&end, &&a, &&b, &&c, &&d, &&e, &&f};
  unsigned value = 1;
  NEXT;
  HANDLER(a, 3);
  HANDLER(b, 5);
  HANDLER(c, 7);
  HANDLER(d, 11);
  HANDLER(e, 13);
  HANDLER(f, 17);
end:
  return value;
}

int main(void) {
  static unsigned char code[STEPS + 1];
  for (int i = 0; i < STEPS; i++)
    code[i] = i % 100 ? 1 + below(6) : 0;
  for (int i = 1; i < STEPS; i += 100)
    note(run(code + i));
  report("dispatch");
  return 0;
}
