// folded-time leaves out the time that a thread waits for a processor. Here a child takes 50 ms of
// the parent's only processor, so the parent waits at least that long, however busy the machine is.
// REQUIRES: schedstat
// RUN: %{cc} -O2 %{collect}=call-trace %s -o %t %runtime
// RUN: %{fresh} INSTR_TRACE_CLOCK=exact %t > %t.elapsed
// RUN: %instr trace --to=folded-time %t.fb | sed -n 's/^main;take_turns //p' > %t.traced
// RUN: test $(($(cat %t.elapsed) - $(cat %t.traced))) -gt 40000000
#include "Inputs/test.h"

#include <sched.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>

#define UNTRACED __attribute__((no_profile_instrument_function))

static UNTRACED long long nanoseconds(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static NOINLINE UNTRACED void share_with_child(void) {
  if (fork() == 0) {
    while (nanoseconds(CLOCK_THREAD_CPUTIME_ID) < 50000000)
      ;
    _exit(0);
  }
  while (waitpid(-1, NULL, WNOHANG) == 0)
    sched_yield();
}

static NOINLINE void take_turns(void) {
  share_with_child();
  __asm__ volatile("");
}

int main(void) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  if (sched_setaffinity(0, sizeof one, &one) != 0)
    return 1;
  long long start = nanoseconds(CLOCK_MONOTONIC);
  take_turns();
  printf("%lld\n", nanoseconds(CLOCK_MONOTONIC) - start);
  return 0;
}
