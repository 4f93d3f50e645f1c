// A signal handler sleeps after each instruction that counts a value, while new threads look for
// pages. The update that it interrupted must still find the table that it started in.
// UNSUPPORTED: emulated
// RUN: %{cc} -c %S/Inputs/ballast.c -o %t.o && ballast=$(yes %t.o | head -32 || true)
// RUN: %{cc} %s $ballast -o %t %{shared} && %t
// RUN: %instr dump --json -f divide %t.fb | jq -e '.functions[0].values[0].values \
// RUN:   | map(select(.value != 3)) == [{value: 7, count: 3}]'
#include "Inputs/asleep.h"

#include <semaphore.h>
#include <signal.h>

enum { CROWD = 40 };
static sem_t asked, answered, started;
static atomic_int stepper, is_done;

NOINLINE int divide(int number, int divisor) {
  return number / divisor;
}

static int (*volatile hidden_divide)(int, int) = divide;

/* A thread keeps its pages in sigsuspend. */
static void *take_pages(void *unused) {
  hidden_divide(100, 3);
  sem_post(&started);
  sigsuspend(&(sigset_t){0});
  return unused;
}

UNCOUNTED static void add_thread(void) {
  start_thread(take_pages, NULL);
  sem_wait(&started);
}

static void sleep_after_step(int signal) {
  (void)signal;
  sem_post(&asked);
  sem_wait(&answered); // NOLINT(bugprone-signal-handler)
}

/* While the trap flag is set, each instruction raises SIGTRAP. */
UNCOUNTED NOINLINE static void toggle_stepping(void) {
#ifdef __x86_64__
  __asm__ volatile("pushf; xorl $256, (%%rsp); popf" ::: "memory");
#else
  raise(SIGTRAP);
#endif
}

UNCOUNTED static void *step(void *unused) {
  stepper = gettid();
  hidden_divide(100, 7);
  toggle_stepping();
  hidden_divide(100, 7);
  toggle_stepping();
  hidden_divide(100, 7);
  is_done = 1;
  sem_post(&asked);
  return unused;
}

UNCOUNTED int main(void) {
  sem_init(&asked, 0, 0);
  sem_init(&answered, 0, 0);
  sem_init(&started, 0, 0);
  for (int i = 0; i < CROWD; i++)
    add_thread();
  signal(SIGTRAP, sleep_after_step);
  pthread_t thread = start_thread(step, NULL);
  while (sem_wait(&asked) == 0 && !is_done) {
    wait_until_asleep(&stepper);
    add_thread();
    sem_post(&answered);
  }
  join_thread(thread);
}
