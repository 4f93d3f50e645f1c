// The two tests of a saturating addition share a branch, since the first is a toss-up.
// RUN: %check_transform conditions %t %s -fplugin-arg-instr-disable=avx2,jumps
#include "../support/program.h"

enum { SIZE = 4096 };

static int32_t add_saturating(int32_t a, int32_t b) {
  const int32_t sum = (int32_t)((uint32_t)a + (uint32_t)b);
  // REMARK: [[@LINE+1]]:{{.*}} remark: conditions: {{.*}} the first goes both ways
  if ((a ^ b) >= 0)
    if ((sum ^ a) < 0)
      return a < 0 ? INT32_MIN : INT32_MAX;
  return sum;
}

// CHECK-LABEL: {{^}}correlate:
// CHECK:     imull
// CHECK-NOT: {{^.j}}
// CHECK:     {{^.(or|test|and)b}}
// CHECK:     .cfi_endproc
APART int32_t correlate(const int16_t *left, const int16_t *right, int count) {
  int32_t sum = 0;
  for (int i = 0; i < count; i++)
    sum = add_saturating(sum, left[i] * right[i]);
  return sum;
}

int main(int count, char **arguments) {
  static int16_t samples[SIZE];
  // With an argument, the sums often saturate.
  const int loudness = count > 1 ? 65536 : 2048;
  for (int i = 0; i < SIZE; i++)
    samples[i] = (int16_t)((int)below(loudness) - loudness / 2);
  for (int lag = 1; lag < 200; lag++)
    note(correlate(samples, samples + lag, SIZE - lag));
  report("results");
  return arguments == NULL;
}
