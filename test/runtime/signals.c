// A handler counts in the same words and tables as the code that it interrupts, here on a small
// stack of its own. The program prints the numbers to expect.
// RUN: %{cc} %s -o %t %{shared}
// RUN: (%t && %counts %t.fb) | FileCheck %s && rm -r %t.fb
// RUN: %{cc} -O0 %s -o %t %{shared}
// RUN: (%t && %counts %t.fb) | FileCheck %s && rm -r %t.fb
// RUN: %{cc} -fplugin-arg-instr-probes=calls %s -o %t %{shared}
// RUN: (%t && %counts %t.fb) | FileCheck %s
#include "Inputs/test.h"

#include <signal.h>
#include <sys/time.h>

// CHECK: handled=[[#HANDLED:]] looped=[[#LOOPED:]]
// CHECK-DAG: {{^}}handle invoke=[[#HANDLED]]{{$}}
// CHECK-DAG: {{^}}handle icall {{.*}} getppid=[[#HANDLED]]{{$}}
// CHECK-DAG: {{^}}shared invoke=[[#HANDLED+LOOPED]]{{$}}
// CHECK-DAG: {{^}}shared value {{.*}} 4294967297=[[#LOOPED]] 1=[[#HANDLED]]{{$}}
static volatile sig_atomic_t handled;

// The two divisors have one home cell, so one of them always takes the runtime's path.
NOINLINE void shared(long divisor) {
  static volatile long quotient;
  quotient /= divisor;
}

static void handle(int signal) {
  pid_t (*volatile outside)(void) = getppid;
  outside(); // NOLINT(bugprone-signal-handler)
  shared(signal / SIGALRM);
  handled = handled + 1;
}

int main(void) {
  size_t size = (size_t)sysconf(_SC_MINSIGSTKSZ) + 4096;
  stack_t stack = {.ss_sp = sbrk((intptr_t)size), .ss_size = size};
  struct sigaction action = {.sa_handler = handle, .sa_flags = SA_ONSTACK};
  EXPECT(sigaltstack(&stack, NULL) == 0 && sigaction(SIGALRM, &action, NULL) == 0);
  raise(SIGALRM);

  long looped = 0;
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
  for (; handled < 1000 || looped <= 2L * handled; looped++)
    shared(4294967297);
  signal(SIGALRM, SIG_IGN);
  printf("handled=%d looped=%ld\n", handled, looped);
}
