// Counts are exact for forks and for threads that write adjacent bytes, even if the run is killed.
// RUN: %{cc} -O2 %{collect}=dead-writes %s -o %t %runtime -pthread
// RUN: not --crash %t && %{pairs} | FileCheck %s
// CHECK-COUNT-4: thread 0 0 100000 50000 0 0 large 0 0
// CHECK:      pair 800000 global own work:
// CHECK-NEXT: pair 799984 global own work:
// CHECK-NEXT: pair 36 global forked main:
// CHECK-NEXT: pair 4 global own work:{{.*}} by main:
// CHECK-NOT:  pair
#include "Inputs/test.h"

#include <signal.h>

volatile int own[4], forked;
int64_t counter;

static void *work(void *index) {
  for (int i = 0; i < 50000; i++) {
    own[(uintptr_t)index] = 1;
    __atomic_fetch_add(&counter, 1, __ATOMIC_RELAXED);
    own[(uintptr_t)index] = 2;
  }
  return NULL;
}

int main(void) {
  pthread_t threads[4];
  for (uintptr_t i = 0; i < 4; i++)
    pthread_create(&threads[i], NULL, work, (void *)i);
  for (int i = 0; i < 4; i++)
    pthread_join(threads[i], NULL);
  own[0] = 3;
  if (!fork()) {
    for (int i = 0; i < 10; i++)
      forked = i;
    _exit(0);
  }
  wait(NULL);
  raise(SIGKILL);
}
