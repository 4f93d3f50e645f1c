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

// Traced code in the handler would give the child a ring of its own, often at the same address.
#define UNTRACED __attribute__((no_profile_instrument_function))

enum { FORKS = 2000 };

static volatile sig_atomic_t is_child, forks;

UNTRACED static void set_alarm(void) {
  setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 100}, NULL);
}

UNTRACED static void on_alarm(int number) {
  int status = number;
  is_child = fork() == 0;
  if (is_child)
    return;
  assert(wait(&status) > 0 && status == 0);
  if (++forks < FORKS)
    set_alarm();
}

static NOINLINE void step(void) {
  KEEP(0);
}

int main(void) {
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
  set_alarm();
  while (forks < FORKS && !is_child)
    step();
}
