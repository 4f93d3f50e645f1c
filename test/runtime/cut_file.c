// A program whose feedback file is cut runs on, and what it counts afterwards is in a new file.
// DEFINE: %{cut} = 'for file in %t.fb/*; do : > $file; done'
// DEFINE: %{survives} = 2>&1 | count 0 && %counts %t.fb 2>&1 | FileCheck %s && rm -r %t.fb
// RUN: %{cc} %s -o %t %{shared}
// RUN: %t plain %{cut} %{survives}
// RUN: %t own-handler %{cut} %{survives}
// RUN: %t ignored %{cut} %{survives}
// RUN: %t all-blocked %{cut} %{survives}
// RUN: %t in-handler %{cut} %{survives}
// RUN: %t plain 'truncate -s 4096 %t.fb/*' %{survives}
// RUN: %{plain-cc} %S/inherited_filter.c -o %t.launch && %t.launch lax %t plain %{cut} %{survives}
// RUN: %{cc} %{pointers} %s -o %t %{shared} && %t own-handler %{cut} %{survives}
// RUN: %t all-blocked %{cut} %{survives}
// RUN: %{cc} %s -o %t -static %{static} && %t own-handler %{cut} %{survives}
// RUN: %if m32 %{ %{cc} %s -o %t %{shared32} && %t own-handler %{cut} %{survives} %}
// CHECK: warning: {{.*}}.instr
// CHECK: {{^}}work invoke=2000{{$}}
#include "Inputs/test.h"

#include <signal.h>
#include <string.h>

COUNTED(work);

static pthread_barrier_t barrier;

UNCOUNTED NOINLINE static void wait_during_cut(void) {
  pthread_barrier_wait(&barrier);
  pthread_barrier_wait(&barrier);
}

static void *work_after_cut(void *unused) {
  wait_during_cut();
  repeat(work, 1000);
  return unused;
}

static void fail(int signal) {
  _exit(signal);
}

static void work_in_handler(int signal) {
  (void)signal;
  repeat(work, 1000);
}

// Nothing is counted between the cut and the handler.
UNCOUNTED NOINLINE static void cut(const char *command, int then_raise) {
  EXPECT(system(command) == 0); // NOLINT(bugprone-command-processor)
  if (then_raise)
    EXPECT(raise(SIGUSR1) == 0);
}

int main(int argc, char **argv) {
  EXPECT(argc == 3);
  struct sigaction action = {.sa_handler = work_in_handler};
  sigfillset(&action.sa_mask);
  EXPECT(sigaction(SIGUSR1, &action, NULL) == 0);
  if (strcmp(argv[1], "own-handler") == 0)
    EXPECT(signal(SIGBUS, fail) == SIG_DFL);
  if (strcmp(argv[1], "ignored") == 0)
    EXPECT(signal(SIGBUS, SIG_IGN) == SIG_DFL);
  if (strcmp(argv[1], "all-blocked") == 0)
    EXPECT(pthread_sigmask(SIG_BLOCK, &action.sa_mask, NULL) == 0);

  pthread_barrier_init(&barrier, NULL, 2);
  pthread_t thread = start_thread(work_after_cut, NULL);
  pthread_barrier_wait(&barrier);
  int in_handler = strcmp(argv[1], "in-handler") == 0;
  cut(argv[2], in_handler);
  pthread_barrier_wait(&barrier);
  if (!in_handler)
    repeat(work, 1000);
  join_thread(thread);
  _exit(0);
}
