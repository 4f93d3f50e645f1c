// Sixteen values are exact, whatever their bits. Beyond that no count is too high, and a late hot
// value gets in.
// RUN: %{cc} -fplugin-arg-instr-collect=values %s -o %t %{shared}
// RUN: %t && %{check}
#include "Inputs/test.h"

#include <stdint.h>

static volatile int64_t sink, dividend = 1;

// These differ only in their high halves, so they all have one home cell.
// CHECK-DAG: colliding value {{.*}} total=136 68719476736=16 64424509440=15 60129542144=14 55834574848=13 51539607552=12 47244640256=11 42949672960=10 38654705664=9 34359738368=8 30064771072=7 25769803776=6 21474836480=5 17179869184=4 12884901888=3 8589934592=2 4294967296=1{{$}}
NOINLINE void colliding(int64_t divisor) {
  sink = dividend / divisor;
}

// The first is the value whose key is 0, like an empty cell's.
// CHECK-DAG: extreme value {{.*}} total=6 -1640531527=3 -9223372036854775808=2 9223372036854775807=1{{$}}
NOINLINE void extreme(int64_t divisor) {
  sink = dividend / divisor;
}

// CHECK-DAG: crowded value {{.*}} total=15000 77777=5000 {{([0-9]+=1 ?)+$}}
NOINLINE void crowded(int64_t divisor) {
  sink = dividend / divisor;
}

int main(void) {
  for (int64_t round = 1; round <= 16; round++)
    for (int64_t i = round; i <= 16; i++)
      colliding(i << 32);

  const int64_t salt = -1640531527;
  const int64_t extremes[] = {INT64_MIN, salt, INT64_MAX, salt, INT64_MIN, salt};
  for (int i = 0; i < 6; i++)
    extreme(extremes[i]);

  for (int i = 1; i <= 10000; i++) {
    crowded(i);
    if (i > 5000)
      crowded(77777);
  }
}
