// Entries that share a hint each keep their own cell. Counts, names and a snapshot, which subtracts
// an earlier run's entries, must all find it.
// RUN: %{cc} %s -o %t %{shared}
// RUN: %t && %t %t.snapshot && %{check}
// RUN: %counts %t.snapshot | FileCheck %s --check-prefix=SNAPSHOT
#include "Inputs/test.h"

#include <instr/control.h>

COUNTED(first);
COUNTED(second);

// The values share one, as they have the same low half.
// CHECK-DAG: site icall {{.*}} total=10033 second=10003 first=30{{$}}
// CHECK-DAG: site value {{.*}} total=10033 4294967297=10003 1=30{{$}}
// SNAPSHOT-DAG: site icall {{.*}} total=10020 second=10000 first=20{{$}}
// SNAPSHOT-DAG: site value {{.*}} total=10020 4294967297=10000 1=20{{$}}
NOINLINE void site(void (*target)(void), long divisor) {
  static volatile long quotient;
  quotient /= divisor;
  target();
}

static void run(int seconds) {
  for (int i = 0; i < 10; i++)
    site(first, 1);
  for (int i = 0; i < seconds; i++)
    site(second, 4294967297);
}

int main(int argc, char **argv) {
  if (argc == 1) {
    run(3);
    return 0;
  }
  run(5000);
  run(5000);
  return instr_write_snapshot(argv[1]);
}
