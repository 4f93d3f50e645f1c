// Functions with a cycle of several entries keep their hot blocks when the cold ones are split off.
// So does one whose cycle is only left inside a call.
// REQUIRES: clang-22
// RUN: %clang -O2 %create=%t.fb %s -o %t.train %runtime && %t.train
// RUN: %clang -O2 %use=%t.fb -fsplit-machine-functions -S %s -o - | FileCheck %s
#include "../support/program.h"

#include <stdlib.h>

enum { STEPS = 100000 };
static unsigned char code[STEPS + 1];
static volatile int is_traced;

APART void hot(unsigned value) {
  static long calls;
  note(value);
  if (++calls == 3L * STEPS / 2)
    exit(0);
}

APART void cold(void) {
  report("cold");
}

#define NEXT                                                                                       \
  if (is_traced)                                                                                   \
    cold();                                                                                        \
  goto *handlers[code[at++ % STEPS]]
#define HANDLERS                                                                                   \
  a:                                                                                               \
  hot(1);                                                                                          \
  if (below(2))                                                                                    \
    goto b;                                                                                        \
  NEXT;                                                                                            \
  b:                                                                                               \
  hot(2);                                                                                          \
  if (!below(4))                                                                                   \
    goto a;                                                                                        \
  NEXT;                                                                                            \
  c:                                                                                               \
  hot(3);                                                                                          \
  NEXT

// CHECK-LABEL: {{^}}returns.cold:
// CHECK-NOT:   call{{.*}}hot
// CHECK:       .cfi_endproc
APART void returns(unsigned at) {
  static const void *const handlers[] = {&&end, &&a, &&b, &&c};
  NEXT;
  HANDLERS;
end:
  return;
}

// CHECK-LABEL: {{^}}endless.cold:
// CHECK-NOT:   call{{.*}}hot
// CHECK:       .cfi_endproc
APART void endless(unsigned at) {
  static const void *const handlers[] = {&&a, &&a, &&b, &&c};
  if (at == 0)
    return;
  NEXT;
  HANDLERS;
}

int main(void) {
  for (int i = 0; i < STEPS; i++)
    code[i] = i % 1000 ? 1 + below(3) : 0;
  for (unsigned i = 1; i < STEPS / 2; i += 1000)
    returns(i);
  endless(is_traced);
  endless(1 + is_traced);
  return 1;
}
