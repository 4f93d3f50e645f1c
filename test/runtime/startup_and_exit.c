// Code counts before the image's first constructor and after its last destructor, and so do threads
// that are alive at exit or start during it.
// RUN: %{cc} %s -o %t %{shared}
// RUN: %t && %{check} && rm -r %t.fb
// RUN: %{cc} %s -o %t -static %{static}
// RUN: %t && %{check}
#include "Inputs/test.h"

#include <semaphore.h>

// CHECK-DAG: {{^}}earliest invoke=1{{$}}
// CHECK-DAG: {{^}}constructed invoke=20{{$}}
// CHECK-DAG: {{^}}at_exit invoke=300{{$}}
// CHECK-DAG: {{^}}destructed invoke=4000{{$}}
// CHECK-DAG: {{^}}latest invoke=50000{{$}}
// CHECK-DAG: {{^}}survivor invoke=600000{{$}}
// CHECK-DAG: repeat icall {{.*}} total=654321 survivor=600000 latest=50000 destructed=4000 at_exit=300 constructed=20 earliest=1{{$}}
COUNTED(earliest);
COUNTED(constructed);
COUNTED(at_exit);
COUNTED(destructed);
COUNTED(latest);
COUNTED(survivor);

static sem_t go, done;

// CHECK-DAG: preinit value {{.*}} kind=divisor total=1 1=1{{$}}
static void preinit(int argc, char **argv, char **environment) {
  static volatile int quotient = 8;
  (void)argv;
  (void)environment;
  quotient /= argc;
  repeat(earliest, 1);
}

__attribute__((section(".preinit_array"), used)) static void (*run_preinit)(int, char **,
                                                                            char **) = preinit;

__attribute__((constructor(101))) static void construct(void) {
  repeat(constructed, 20);
}

__attribute__((destructor(101))) static void destruct(void) {
  repeat(destructed, 4000);
}

static void exiting(void) {
  repeat(at_exit, 300);
}

static void *live_on(void *unused) {
  repeat(survivor, 300000);
  sem_wait(&go);
  repeat(survivor, 300000);
  sem_post(&done);
  pause();
  return unused;
}

static void *start_late(void *unused) {
  repeat(latest, 50000);
  return unused;
}

// exit flushes streams after all the destructors.
static ssize_t flush(void *cookie, const char *bytes, size_t size) {
  (void)cookie;
  (void)bytes;
  sem_post(&go);
  join_thread(start_thread(start_late, NULL));
  sem_wait(&done);
  return (ssize_t)size;
}

int main(void) {
  sem_init(&go, 0, 0);
  sem_init(&done, 0, 0);
  start_thread(live_on, NULL);
  atexit(exiting);
  FILE *stream = fopencookie(NULL, "w", (cookie_io_functions_t){.write = flush});
  EXPECT(stream && fputc('x', stream) == 'x');
}
