// A vector product of 32-bit factors takes one multiplication, though one factor is extended
// outside the loop.
// RUN: %check_transform registers %t %s -msse4.1 -fplugin-arg-instr-disable=avx2,arguments
// REMARK: remark: registers:
#include "../support/program.h"

typedef int32_t narrow __attribute__((vector_size(64)));
typedef int64_t wide __attribute__((vector_size(128)));

enum { LANES = 16, ROWS = 64 };
static narrow rows[ROWS];

// CHECK-LABEL: {{^}}scale:
// CHECK-NOT:   pmuludq
// CHECK:       pmuldq
// CHECK-NOT:   pmuludq
// CHECK:       .cfi_endproc
APART void scale(const volatile int32_t *factors, int count) {
  wide spread = {0};
  for (int lane = 0; lane < LANES; lane++)
    spread[lane] = factors[lane * 7 % LANES];
  for (int row = 0; row < count; row++)
    rows[row] =
        __builtin_convertvector(spread * __builtin_convertvector(rows[row], wide) >> 31, narrow);
}

static int32_t any_value(void) {
  const uint32_t high = below(65536);
  return (int32_t)(high << 16 | below(65536));
}

int main(int count, char **arguments) {
  int32_t factors[LANES];
  (void)arguments;
  for (int round = 0; round < 2000; round++) {
    for (int lane = 0; lane < LANES; lane++) {
      factors[lane] = any_value();
      rows[round % ROWS][lane] = any_value();
    }
    scale(factors, ROWS + 1 - count);
    note_bytes(&rows[round % ROWS], sizeof rows[0]);
  }
  report("products");
  return 0;
}
