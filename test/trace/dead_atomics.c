// Another thread may read an atomic variable at any time, so an atomic write is never dead and kills
// nothing. Here an uninstrumented thread reads each value, and says so in ways that the writer's
// atomics do not show.
// RUN: %clang -O2 -DPLAIN -c %s -o %t.o
// RUN: %{cc} -O2 %{collect}=dead-writes %s %t.o -o %t %runtime -pthread && %t
// RUN: %{pairs} | FileCheck %s
// RUN: %{cc} -O0 %{collect}=dead-writes %s %t.o -o %t %runtime -pthread && %{fresh} %t
// RUN: %{pairs} | FileCheck %s
// CHECK: pair 4 global unread
// CHECK-NOT: pair
#include "Inputs/test.h"

#include <sched.h>

enum { STAGES = 5, MESSAGES = 2 };

extern int64_t stage;
extern volatile int seen, message;
extern int replies[2];
void start_watcher(void);
void *reply(void *unused);

#ifdef PLAIN
int64_t stage;
volatile int seen, message;
int replies[2];

static void *watch(void *unused) {
  while (seen < STAGES) {
    seen = (int)__atomic_load_n(&stage, __ATOMIC_RELAXED);
    sched_yield();
  }
  return unused;
}

// The runtime does not learn of this thread.
void start_watcher(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, watch, NULL);
}

void *reply(void *unused) {
  for (int i = 1; i <= MESSAGES; i++) {
    while (message != i)
      sched_yield();
    write(replies[1], "x", 1);
  }
  return unused;
}
#else
volatile int unread;

static void await(int value) {
  while (seen != value)
    KEEP(0);
}

int main(void) {
  start_watcher();
  stage = 1;
  await(1);
  __atomic_store_n(&stage, 2, __ATOMIC_RELAXED);
  await(2);
  __atomic_store_n(&stage, 3, __ATOMIC_SEQ_CST);
  await(3);
  __atomic_fetch_add(&stage, 1, __ATOMIC_RELAXED);
  await(4);
  stage = STAGES;
  await(STAGES);

  // A pipe or a stream can order two threads, as a mutex does.
  pthread_t thread;
  char byte = 0;
  FILE *stream = pipe(replies) == 0 ? fdopen(replies[0], "r") : NULL;
  pthread_create(&thread, NULL, reply, NULL);
  message = 1;
  if (!stream || read(replies[0], &byte, 1) != 1)
    return 1;
  message = 2;
  if (getc(stream) != 'x')
    return 1;
  message = 3;

  unread = 1;
  __atomic_store_n(&replies[0], 0, __ATOMIC_RELEASE);
  unread = 2;
  return pthread_join(thread, NULL);
}
#endif
