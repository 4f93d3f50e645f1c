// Reads by another process, or by an uninstrumented thread that is waited for with atomics, cause
// no false report.
// RUN: %clang -O2 -DPLAIN -c %s -o %t.o
// RUN: %{cc} -O2 %{collect}=dead-writes %s %t.o -o %t %runtime -pthread && %t
// RUN: %{pairs} | FileCheck %s
// CHECK: pair 4 heap
// CHECK-NOT: pair
#include "Inputs/test.h"

#include <stdatomic.h>
#include <sys/mman.h>

extern volatile int message;
extern atomic_int turn;
void *consume(void *unused);

#ifdef PLAIN
volatile int message;
atomic_int turn;

void *consume(void *unused) {
  while (!turn)
    ;
  (void)message;
  turn = 0;
  return unused;
}
#else
static void write_twice(int flags) {
  volatile int *mapped = mmap(NULL, 4096, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);
  *mapped = 1;
  *mapped = 2;
}

int main(void) {
  write_twice(MAP_SHARED);
  write_twice(MAP_PRIVATE);
  pthread_t thread;
  pthread_create(&thread, NULL, consume, NULL);
  message = 1;
  turn = 1;
  while (turn)
    ;
  message = 2;
  pthread_join(thread, NULL);
}
#endif
