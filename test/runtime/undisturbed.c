// What a program can see of the runtime at work: no errno, handlers, signal mask or low descriptors.
// It holds on the paths that fail, too.
// RUN: %{cc} %s -o %t %{shared}
// RUN: %t && %{check} --implicit-check-not=uncounted
// RUN: env INSTR_FEEDBACK=%t/not-a-folder %t 2>&1 | count 1
#include "Inputs/test.h"

#include <errno.h>
#include <signal.h>

static struct sigaction first_actions[NSIG];
static int first_free_descriptor;

UNCOUNTED static int free_descriptor(void) {
  int fd = dup(STDOUT_FILENO);
  EXPECT(fd >= 0 && close(fd) == 0);
  return fd;
}

UNCOUNTED static void look_first(void) {
  for (int signal = 1; signal < NSIG; signal++)
    sigaction(signal, NULL, &first_actions[signal]);
  first_free_descriptor = free_descriptor();
  errno = 0;
}

__attribute__((section(".preinit_array"), used)) static void (*preinit)(void) = look_first;

// CHECK: {{^}}visit icall {{.*}} total=2 getppid=2{{$}}
NOINLINE void visit(void) {
  pid_t (*volatile outside)(void) = getppid;
  outside();
}

UNCOUNTED static void *uncounted(void *unused) {
  sigset_t mask;
  sigemptyset(&mask);
  sigaddset(&mask, SIGUSR1);
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
  errno = EDOM;
  visit();
  EXPECT(errno == EDOM);
  pthread_sigmask(SIG_SETMASK, NULL, &mask);
  for (int signal = 1; signal < NSIG; signal++) {
    struct sigaction action = {0};
    sigaction(signal, NULL, &action);
    EXPECT(action.sa_handler == first_actions[signal].sa_handler);
    EXPECT(sigismember(&mask, signal) == (signal == SIGUSR1));
  }
  EXPECT(free_descriptor() == first_free_descriptor);
  return unused;
}

// The first system call that could act on the cancellation would be the runtime's.
UNCOUNTED static void *cancelled(void *result) {
  pthread_cancel(pthread_self());
  visit();
  return result;
}

int main(void) {
  EXPECT(errno == 0);
  join_thread(start_thread(uncounted, NULL));
  void *result = &result;
  EXPECT(pthread_join(start_thread(cancelled, NULL), &result) == 0 && result == NULL);
}
