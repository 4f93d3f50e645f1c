// Threads that sleep share a few shards, and their counts stay exact: in signal handlers that block
// too, after a cancellation, and in a forked child. A shard here has over a megabyte.
// RUN: %{cc} -c %S/Inputs/ballast.c -o %t.o && ballast=$(yes %t.o | head -32 || true)
// RUN: %{cc} %s $ballast -o %t %{shared}
// RUN: %t && %python %S/Inputs/shards.py %t.fb --at-most 40
// RUN: %{check} --check-prefix=CALM && rm -r %t.fb
// RUN: (%t busy && %counts %t.fb 2>&1) | FileCheck %s --implicit-check-not=warning
#include "Inputs/asleep.h"

#include <semaphore.h>
#include <signal.h>

// CALM-DAG: {{^}}clean_up invoke=1{{$}}
// CALM-DAG: {{^}}work invoke=201000{{$}}
// CHECK: handled=[[#HANDLED:]]
// CHECK-DAG: {{^}}handle invoke=[[#HANDLED]]{{$}}
// CHECK-DAG: {{^}}work invoke=[[#mul(HANDLED,1000)+10101000]]{{$}}
enum { THREADS = 100, ROUNDS = 100, CALLS = 1000 };
COUNTED(work);

static sem_t turns[THREADS];
static pthread_t threads[THREADS];
static atomic_int handled, finished, sleepers[THREADS];
static int rounds;

static void handle(int signal) {
  (void)signal;
  usleep(1); // NOLINT(bugprone-signal-handler)
  repeat(work, CALLS);
  handled++;
}

NOINLINE static void clean_up(void *unused) {
  (void)unused;
  repeat(work, CALLS);
}

static void *serve(void *argument) {
  sem_t *turn = argument;
  repeat(work, CALLS);
  pthread_cleanup_push(clean_up, NULL);
  sleepers[turn - turns] = gettid();
  while (sem_wait(turn) != 0) {
  }
  pthread_cleanup_pop(0);
  for (int i = 0; i < rounds; i++) {
    repeat(work, CALLS);
    usleep(1);
  }
  finished++;
  return NULL;
}

int main(int argc, char **argv) {
  (void)argv;
  rounds = argc > 1 ? ROUNDS : 1;
  signal(SIGUSR1, handle);
  for (int i = 0; i < THREADS; i++) {
    sem_init(&turns[i], 0, 0);
    threads[i] = start_thread(serve, &turns[i]);
    wait_until_asleep(&sleepers[i]);
  }
  if (fork() == 0) {
    sem_post(turns);
    rounds--;
    join_thread(start_thread(serve, turns));
    _exit(0);
  }
  expect_children_succeed();

  // This one has lost its pages by now.
  const int cancelled = THREADS - 10;
  pthread_cancel(threads[cancelled]);
  join_thread(threads[cancelled]);
  for (int i = 0; i < THREADS; i++) {
    sem_post(&turns[i]);
    if (argc == 1 && i != cancelled)
      join_thread(threads[i]);
  }
  if (argc == 1)
    return 0;
  for (int i = 0; i < 2000 && finished < THREADS - 1; i++, usleep(50))
    pthread_kill(threads[i % cancelled], SIGUSR1);
  for (int i = 0; i < THREADS; i++)
    if (i != cancelled)
      join_thread(threads[i]);
  printf("handled=%d\n", handled);
}
