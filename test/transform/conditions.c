// Two tests for equality share a branch if many candidates pass the first by chance.
// RUN: %check_transform conditions %t %s -fplugin-arg-instr-disable=avx2,jumps
#include "../support/program.h"

enum { SIZE = 4096 };

static unsigned char text[SIZE + 2];
static uint16_t links[SIZE];

APART int found(unsigned what) {
  note(what);
  return (int)(digest % 4);
}

// CHECK-LABEL: {{^}}matches:
// CHECK:     cmpb
// CHECK-NOT: {{^.j}}
// CHECK:     cmov
// CHECK-NOT: {{^.j}}
// CHECK:     cmpb
// CHECK:     .cfi_endproc
APART void matches(const unsigned char *bytes, unsigned char first, unsigned char second) {
  for (unsigned at = links[0]; at; at = links[at])
    // REMARK: [[@LINE+1]]:{{.*}} remark: conditions: {{.*}} first held 2{{.}}% {{.*}} only {{.}}%
    if (bytes[at] == first && bytes[at + 1] == second)
      found(at);
}

// Here the result depends on which test failed.
// REMARK-NOT: conditions:
// CHECK-LABEL: {{^}}common_length:
// CHECK-NOT: cmov
// CHECK:     .cfi_endproc
APART int common_length(const unsigned char *a, const unsigned char *b) {
  if (a[0] != b[0])
    return 7;
  if (a[1] != b[1])
    return 1;
  return found(a[2]);
}

// Tests for constants often follow a pattern, which the processor learns.
// CHECK-LABEL: {{^}}keywords:
// CHECK-NOT: cmov
// CHECK:     .cfi_endproc
APART void keywords(const unsigned char *bytes) {
  for (unsigned at = links[0]; at; at = links[at])
    if (bytes[at] == 1 && bytes[at + 1] == 2)
      found(at);
}

int main(int count, char **arguments) {
  (void)arguments;
  for (unsigned i = 0; i < SIZE; i++) {
    text[i] = (unsigned char)below(count > 1 ? 2 : 4);
    links[i] = (uint16_t)((i + 1) % SIZE);
  }
  for (int round = 0; round < 40; round++) {
    matches(text, (unsigned char)below(4), (unsigned char)below(4));
    keywords(text);
    for (unsigned i = 0; i < SIZE; i++)
      note(common_length(text + i, text + below(SIZE)));
  }
  report("results");
  return 0;
}
