// In a long run the number of allocations is exact, and the rest is near the truth, even where rare
// large blocks come at a fixed step among small ones. The run ends in a kill.
// RUN: %{cc} -fno-builtin %s -o %t %{shared} && not --crash %t
// RUN: %{heap} %t.fb | FileCheck %s
// RUN: %instr dump %t.fb | FileCheck %s --check-prefix=TEXT
// TEXT: The number of allocations is exact. The rest is estimated from {{([0-9]{4})}} samples.
#include "../Inputs/test.h"

#include <signal.h>

// CHECK: heap allocations=2004000 samples={{([0-9]{4})}} estimated=True
int main(void) {
  static void *ring[1000];
  for (int i = 0; i < 1000000; i++) {
    // CHECK-DAG: main:[[#@LINE+1]] | blocks={{(9[3-9]|10[0-6])([0-9]{4})}} bytes=[[#]] peak=16 sizes=16:[[#]] lifetimes=0:[[#]]{{$}}
    free(malloc(16));
    free(ring[i % 1000]);
    // CHECK-DAG: main:[[#@LINE+1]] | blocks={{(9[3-9]|10[0-6])([0-9]{4})}} {{.*}} sizes=64:[[#]] lifetimes=256:[[#]]{{$}}
    ring[i % 1000] = malloc(64);
    if (i % 250 == 0)
      // CHECK-DAG: main:[[#@LINE+1]] | blocks={{(3[6-9]|4[0-3])([0-9]{2})}} bytes=[[#]] peak=50000 sizes=32768:
      free(malloc(50000));
  }
  raise(SIGKILL);
}
