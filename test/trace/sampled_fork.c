// A signal handler may fork while the runtime is reading the ring of samples, which the child does
// not inherit.
// REQUIRES: perf, no-seccomp
// RUN: %{cc} -O2 %{collect}=call-trace %s -o %t %runtime
// RUN: %{fresh} INSTR_TRACE_CLOCK=sampled %t 2>&1 | count 0
// RUN: rm -r %t.fb
#include "Inputs/test.h"

#include <assert.h>
#include <signal.h>
#include <sys/time.h>

static volatile sig_atomic_t is_child, forks;

static void set_alarm(void) {
  setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 100}, NULL);
}

static void on_alarm(int number) {
  int status = number;
  is_child = fork() == 0;
  if (is_child)
    return;
  assert(wait(&status) > 0 && status == 0);
  if (++forks < 300)
    set_alarm();
}

static NOINLINE void step(void) {
  KEEP(0);
}

int main(void) {
  signal(SIGALRM, on_alarm);
  set_alarm();
  while (forks < 300 && !is_child)
    step();
}
