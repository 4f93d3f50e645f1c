// Hot straight-line code that stores through a pointer gets a vectorised copy, behind a test that
// its arrays do not overlap.
// RUN: %check_transform overlaps %t %s -fplugin-arg-instr-disable=avx2
#include "../support/program.h"

// NOLINTBEGIN(bugprone-macro-parentheses)
#define ROW(name, type)                                                                            \
  APART void name(type *out, const type *a, const type *b) {                                       \
    _Pragma("unroll") for (int i = 0; i < 16; i++) out[i] = (type)((a[i] + b[i] + 1) >> 1);        \
  }
// NOLINTEND(bugprone-macro-parentheses)

// CHECK-LABEL: {{^}}hot:
// CHECK-DAG: pavgb
// CHECK-DAG: movb {{.*}}, 15(%rdi)
// CHECK: .cfi_endproc
// REMARK: .c:[[#@LINE+1]]:{{.*}} overlaps: vectorised where its arrays do not overlap
ROW(hot, uint8_t)

// CHECK-LABEL: {{^}}rare:
// CHECK-NOT: pavgb
// CHECK: .cfi_endproc
// REMARK-NOT: overlaps:
ROW(rare, uint8_t)

// CHECK-LABEL: {{^}}device:
// CHECK-NOT: pavgb
// CHECK: .cfi_endproc
ROW(device, volatile uint8_t)

// The copy would gain nothing here, so there is no test either.
// CHECK-LABEL: {{^}}quotients:
// CHECK-NOT: cmp
// CHECK: .cfi_endproc
APART void quotients(uint32_t *out, const uint32_t *a) {
#pragma unroll
  for (int i = 0; i < 4; i++)
    out[i] /= a[i] | 1;
}

int main(int count, char **arguments) {
  static uint8_t bytes[96];
  static uint32_t words[8];
  (void)arguments;
  for (int round = 0; round < 30000; round++) {
    for (int i = 0; i < 8; i++)
      bytes[below(sizeof bytes)] = (uint8_t)(words[i] = below(65536));
    const uint8_t *a = bytes + (count > 1 ? below(80) : 0);
    const uint8_t *b = bytes + (count > 1 ? below(80) : 70);
    hot(bytes + 40, a, b);
    device(bytes + 41, a, b);
    if (round == 0)
      rare(bytes + 42, a, b);
    quotients(words, words + 4);
    note(words[0] + bytes[40 + round % 16]);
  }
  report("results");
  return 0;
}
