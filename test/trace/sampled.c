// With a sampled clock, folded-time gives processor time, and tells libraries from traced code. Each
// thread and forked child is sampled, and the program gets no signal and no descriptor.
// REQUIRES: perf, no-seccomp
// DEFINE: %{check} = %{fresh} INSTR_TRACE_CLOCK=sampled %t 2>&1 | count 0 && \
// DEFINE:   %instr trace --to=folded-time %t.fb 2>&1 | FileCheck %s --implicit-check-not=warning
// RUN: %{cc} -O2 %{collect}=call-trace %s -o %t %runtime -pthread && %{check}
// RUN: %{cc} -O0 %{collect}=call-trace,memory-trace %s -o %t %libdir/libinstr.a -pthread -Wl,--gc-sections && %{check}
// RUN: %if m32 %{ %{cc} -O2 %{collect}=call-trace %s -o %t %{runtime32} -pthread && %{check} %}
// CHECK-DAG: {{^}}main;compute;spin {{[1-9][0-9]*00000$}}
// CHECK-DAG: {{^}}main;use_library;[uninstrumented] {{[1-9][0-9]*00000$}}
// CHECK-DAG: {{^}}main;nap {{(0|[1-9]00000)$}}
// CHECK-DAG: {{^}}in_thread;compute;spin {{[1-9][0-9]*00000$}}
// CHECK-DAG: {{^}}in_child;compute;spin {{[1-9][0-9]*00000$}}
//
// A thread that the kernel refuses to sample is timed by the clock.
// RUN: %{fresh} INSTR_TRACE_CLOCK=sampled %t refuse 2>&1 | FileCheck %s --check-prefix=REFUSED
// RUN: %instr trace --to=folded-time %t.fb | FileCheck %s --check-prefix=CLOCKED
// REFUSED: instr: cannot sample a thread
// CLOCKED: {{^}}in_thread;compute;spin {{[1-9]}}
#include "Inputs/test.h"

#include <assert.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static NOINLINE void spin(void) {
  for (int i = 0; i < 100000; i++)
    __asm__ volatile("pause");
}

static NOINLINE void compute(void) {
  for (int i = 0; i < 10; i++)
    spin();
  KEEP(0);
}

static NOINLINE void use_library(void) {
  char text[32];
  for (int i = 0; i < 20000; i++)
    snprintf(text, sizeof text, "%f", i * 0.1);
  KEEP(text);
}

static NOINLINE void nap(void) {
  assert(poll(NULL, 0, 50) == 0);
}

static NOINLINE void *in_thread(void *unused) {
  compute();
  KEEP(0);
  return unused;
}

static NOINLINE void in_child(void) {
  compute();
  _exit(0);
}

static void refuse_samples(void) {
  struct sock_filter code[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                               BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
                               BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
                               BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  assert(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  assert(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, code}) == 0);
}

int main(int argc, char **argv) {
  (void)argv;
  if (argc > 1)
    refuse_samples();
  compute();
  use_library();
  nap();

  int descriptor = dup(2);
  close(descriptor);
  pthread_t thread;
  pthread_create(&thread, NULL, in_thread, NULL);
  pthread_join(thread, NULL);
  assert(dup(2) == descriptor);

  int status = 0;
  if (fork() == 0)
    in_child();
  assert(wait(&status) > 0 && status == 0);
  // This child has neither its parent's ring of samples nor one of its own.
  if (syscall(SYS_fork) == 0) {
    spin();
    _exit(0);
  }
  assert(wait(&status) > 0 && status == 0);
}
