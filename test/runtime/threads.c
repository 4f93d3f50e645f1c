// Busy threads in one function lose nothing, with counters and with probes left as calls.
// RUN: %{cc} %s -o %t %{shared}
// RUN: %t && %{check} && rm -r %t.fb
// RUN: %{cc} -fplugin-arg-instr-probes=calls %s -o %t %{static}
// RUN: %t && %{check}
#include "Inputs/test.h"

// CHECK-DAG: {{^}}step invoke=4000000{{$}}
// CHECK-DAG: step branch {{.*}} taken=1000000 not_taken=3000000{{$}}
// CHECK-DAG: step value {{.*}} kind=divisor total=3000000 7=3000000{{$}}
NOINLINE unsigned step(unsigned i, unsigned divisor) {
  if (i % 4 == 0)
    return 1;
  return i / divisor;
}

static void *busy(void *barrier) {
  static volatile unsigned divisor = 7;
  volatile unsigned sum = 0;
  pthread_barrier_wait(barrier);
  for (unsigned i = 0; i < 2000000; i++)
    sum = sum + step(i, divisor);
  return NULL;
}

int main(void) {
  pthread_barrier_t barrier;
  pthread_barrier_init(&barrier, NULL, 2);
  pthread_t thread = start_thread(busy, &barrier);
  busy(&barrier);
  join_thread(thread);
}
