// Nothing is lost to threads, forks, signal handlers or a crash.
// RUN: %{cc} -O2 %{collect}=memory-trace,call-trace %s -o %t %runtime -pthread
// RUN: not --crash %t > %t.out && %{totals} >> %t.out && FileCheck %s < %t.out
// RUN: %instr trace --function=crash %t.fb | tail -2 | FileCheck %s --check-prefix=LAST
// RUN: %if m32 %{ %{cc} -O1 %{collect}=memory-trace,call-trace %s -o %t -static %{runtime32} %}
// RUN: rm -r %t.fb && not --crash %t > %t.out && %{totals} >> %t.out && FileCheck %s < %t.out
//
// CHECK: signals [[SIGNALS:[0-9]+]]
// CHECK: threads 8 open 2
// CHECK: crash write 2{{$}}
// CHECK: handle call [[SIGNALS]]{{$}}
// CHECK: work call 8{{$}}
// CHECK: work write 30700{{$}}
// LAST:      write 0x{{0*[1-9a-f].*}} crash
// LAST-NEXT: write 0x000000000000 4 crash
#include "Inputs/test.h"

#include <signal.h>
#include <sys/time.h>

volatile int cells[64];
int signals;
int *volatile nowhere;

NOINLINE void *work(void *count) {
  for (uintptr_t i = 0; i < (uintptr_t)count; i++)
    cells[i % 64] = 1;
  return NULL;
}

static void handle(int number) {
  (void)number;
  __atomic_fetch_add(&signals, 1, __ATOMIC_RELAXED);
}

NOINLINE void crash(volatile int *bad) {
  cells[0] = 1;
  bad[0] = 1;
  bad[1] = 1;
}

int main(void) {
  for (int round = 0; round < 2; round++) {
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
      pthread_create(&threads[i], NULL, work, (void *)100);
    for (int i = 0; i < 3; i++)
      pthread_join(threads[i], NULL);
  }
  if (!fork())
    _exit(work((void *)100) != NULL);
  wait(NULL);

  signal(SIGALRM, handle);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, NULL);
  raise(SIGALRM);
  work((void *)30000);
  signal(SIGALRM, SIG_IGN);
  printf("signals %d\n", __atomic_load_n(&signals, __ATOMIC_RELAXED));
  fflush(stdout);
  crash(nowhere);
  return cells[0];
}
