// A loop without calls may keep counters in registers, but a kill must still find most of its trips.
// RUN: %{cc} %s -o %t %{shared}
// RUN: not --crash %t
// RUN: %{check}
#include "Inputs/test.h"

#include <sys/mman.h>

enum { TRIPS = 10500000 };

// It runs into a page that it may not write, after about TRIPS trips.
// CHECK: fill loop {{.*}} iterate={{10[0-9][0-9][0-9][0-9][0-9][0-9]}} out=
NOINLINE void fill(volatile char *bytes) {
  for (long i = 0; i < 2L * TRIPS; i++)
    bytes[i] = 1;
}

int main(void) {
  long size = TRIPS / 4096 * 4096L;
  char *bytes = mmap(NULL, 2L * TRIPS, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  EXPECT(bytes != MAP_FAILED && mprotect(bytes, size, PROT_READ | PROT_WRITE) == 0);
  fill(bytes);
}
