// Thousands of threads on the smallest stacks, ten at a time. Shards follow the live threads, also
// when no stack is ever used twice.
// RUN: %{cc} %s -o %t %{shared}
// RUN: %t && %{check}
// RUN: %python %S/Inputs/shards.py %t.fb --at-most 64 && rm -r %t.fb
// RUN: %t own-stacks && %{check}
// RUN: %python %S/Inputs/shards.py %t.fb --at-most 64
#include "Inputs/test.h"

#include <limits.h>
#include <sys/mman.h>

enum { BATCH = 10, THREADS = 3000 };

static pthread_key_t key;
static pthread_barrier_t barrier;

// CHECK-DAG: {{^}}work invoke=30000{{$}}
COUNTED(work);

// It sets the key again, so it runs in each of libc's four rounds, the very last included.
// CHECK-DAG: {{^}}destroy invoke=12000{{$}}
static void destroy(void *value) {
  pthread_setspecific(key, value);
}

// Naming a function of libc is the deepest that the runtime goes.
// CHECK-DAG: {{^}}body icall {{.*}} total=3000 getppid=3000{{$}}
static void *body(void *unused) {
  pid_t (*volatile outside)(void) = getppid;
  outside();
  pthread_setspecific(key, &key);
  repeat(work, 10);
  pthread_barrier_wait(&barrier);
  return unused;
}

static pthread_t start_small_thread(int own_stack) {
  size_t size = PTHREAD_STACK_MIN;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  EXPECT(pthread_attr_setstacksize(&attributes, size) == 0);
  if (own_stack) {
    void *stack = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT(stack != MAP_FAILED && pthread_attr_setstack(&attributes, stack, size) == 0);
  }
  pthread_t thread;
  EXPECT(pthread_create(&thread, &attributes, body, NULL) == 0);
  pthread_attr_destroy(&attributes);
  return thread;
}

int main(int argc, char **argv) {
  (void)argv;
  pthread_key_create(&key, destroy);
  pthread_barrier_init(&barrier, NULL, BATCH);
  for (int started = 0; started < THREADS; started += BATCH) {
    pthread_t threads[BATCH];
    for (int i = 0; i < BATCH; i++)
      threads[i] = start_small_thread(argc > 1);
    for (int i = 0; i < BATCH; i++)
      join_thread(threads[i]);
  }
}
