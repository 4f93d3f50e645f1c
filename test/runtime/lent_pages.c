// What can happen while threads sleep without their pages. A shard here has over a megabyte.
// UNSUPPORTED: emulated
// RUN: %{cc} -c %S/Inputs/ballast.c -o %t.o && ballast=$(yes %t.o | head -32 || true)
// RUN: %{cc} %s $ballast -o %t %{shared}
// RUN: for what in folders sandbox fiber; do \
// RUN:   rm -rf %t.fb* && %t $what %t.fb %t.fb2 && %counts %t.fb* 2>&1 \
// RUN:     | FileCheck %s --implicit-check-not=warning || exit; done
// CHECK: {{^}}work invoke=200000{{$}}
#include "Inputs/asleep.h"
#include "Inputs/forbid.h"

#include <instr/control.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <ucontext.h>

enum { THREADS = 100, CALLS = 1000 };
COUNTED(work);

static sem_t turn, done;
static pthread_t threads[THREADS];
static atomic_int sleepers[THREADS];
static pthread_barrier_t all_awake;
static const char *what;

UNCOUNTED static int is(const char *name) {
  return strcmp(what, name) == 0;
}

static void wait_for_turn(void) {
  sem_wait(&turn);
  sem_post(&done);
}

/* A call through a pointer lends no pages. */
UNCOUNTED NOINLINE static void meet(void) {
  int (*volatile hidden)(pthread_barrier_t *) = pthread_barrier_wait;
  hidden(&all_awake);
}

static void *serve(void *id) {
  repeat(work, CALLS);
  *(atomic_int *)id = gettid();
  wait_for_turn();
  meet();
  if (is("folders")) {
    *(atomic_int *)id = gettid();
    wait_for_turn();
    meet();
  }
  repeat(work, CALLS);
  return NULL;
}

static void *stay(void *unused) {
  sem_post(&done);
  sigsuspend(&(sigset_t){0});
  return unused;
}

/* A library of fibers defines the calls that block, and switches to another fiber in them. */
static ucontext_t fiber, scheduler;
UNCOUNTED int yield(void) {
  return swapcontext(&fiber, &scheduler);
}
__asm__(".globl pause; .set pause, yield");

static void sleep_in_fiber(void) {
  pause();
  _exit(0);
}

static void *start_fiber(void *unused) {
  char stack[1 << 16];
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  makecontext(&fiber, sleep_in_fiber, 0);
  swapcontext(&scheduler, &fiber);
  return stay(unused);
}

static void resume_fiber_in_child(void) {
  start_thread(start_fiber, NULL);
  sem_wait(&done);
  if (fork() == 0)
    setcontext(&fiber);
  expect_children_succeed();
}

static void wake_all(void) {
  for (int i = 0; i < THREADS; i++)
    sem_post(&turn);
  for (int i = 0; i < THREADS; i++)
    sem_wait(&done);
}

/* The threads are asleep when they leave the second folder's pages, and awake when they return. */
static void return_to_folder(const char *first, const char *second) {
  EXPECT(instr_set_folder(second) == 0);
  for (int i = 0; i < THREADS; i++)
    sleepers[i] = 0;
  meet();
  for (int i = 0; i < THREADS; i++)
    wait_until_asleep(&sleepers[i]);
  EXPECT(instr_set_folder(first) == 0);
  wake_all();
  EXPECT(instr_set_folder(second) == 0);
  for (int i = 0; i < 4; i++) {
    start_thread(stay, NULL);
    sem_wait(&done);
  }
}

int main(int argc, char **argv) {
  EXPECT(argc == 4);
  what = argv[1];
  sem_init(&turn, 0, 0);
  sem_init(&done, 0, 0);
  pthread_barrier_init(&all_awake, NULL, THREADS + 1);
  for (int i = 0; i < THREADS; i++) {
    threads[i] = start_thread(serve, &sleepers[i]);
    wait_until_asleep(&sleepers[i]);
  }
  if (is("sandbox"))
    forbid(SYS_ftruncate);
  if (is("fiber"))
    resume_fiber_in_child();
  wake_all();
  if (is("folders"))
    return_to_folder(argv[2], argv[3]);
  meet();
  for (int i = 0; i < THREADS; i++)
    join_thread(threads[i]);
}
