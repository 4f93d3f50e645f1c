// A block may end in another thread or image. One from before a fork or a reset is not counted again.
// RUN: echo 'void free(void *); void release(void *block) { free(block); }' > %t.library.c
// RUN: %{cc} -fPIC -shared %t.library.c -o %t.so %{shared}
// RUN: %{cc} -fno-builtin %s %t.so -o %t %{shared} && %t
// RUN: %{heap} %t.fb | FileCheck %s && rm -r %t.fb
// RUN: %{cc} -fno-builtin -fsanitize=thread %s %t.so -o %t %{shared}
// RUN: env TSAN_OPTIONS=atexit_sleep_ms=0 %t && %{heap} %t.fb | FileCheck %s
//
// The runtime's list of blocks hides no leak.
// RUN: %{cc} -fno-builtin -fsanitize=address -DLEAKS %s %t.so -o %t %{static}
// RUN: not %t 2>&1 | FileCheck %s --check-prefix=LEAK
// LEAK: Direct leak of 77 byte(s) in 1 object(s)
#include "../Inputs/test.h"

#include <instr/control.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

void release(void *block);

static void *work(void *block) {
  free(block);
  // CHECK-DAG: {{^}}malloc work:[[#@LINE+2]] | blocks=400 bytes=3200 peak={{8|16|24|32}} sizes=8:400 lifetimes=0:400{{$}}
  for (int i = 0; i < 100; i++)
    release(malloc(8));
#ifdef LEAKS
  static atomic_flag has_leaked;
  EXPECT(atomic_flag_test_and_set(&has_leaked) || malloc(77));
#endif
  return NULL;
}

int main(void) {
  void *forgotten = malloc(1000);
  EXPECT(instr_reset_counts() == 0);
  free(forgotten);

  // CHECK-DAG: {{^}}malloc main:[[#@LINE+1]] | blocks=1 bytes=50 peak=50 sizes=32:1 lifetimes=0:1{{$}}
  void *inherited = malloc(50);
  pid_t child = fork();
  free(inherited);
  // CHECK-DAG: {{^}}malloc main:[[#@LINE+1]] | blocks=2 bytes=60 peak=30 sizes=16:2 lifetimes=0:2{{$}}
  free(malloc(30));
  if (!child)
    _exit(0);
  EXPECT(waitpid(child, NULL, 0) == child);

  pthread_t threads[4];
  // CHECK-DAG: {{^}}malloc main:[[#@LINE+2]] | blocks=4 bytes=80 peak=[[#]] handed_on=4 sizes=16:4 lifetimes={{$}}
  for (int i = 0; i < 4; i++)
    EXPECT(pthread_create(&threads[i], NULL, work, malloc(20)) == 0);
  for (int i = 0; i < 4; i++)
    EXPECT(pthread_join(threads[i], NULL) == 0);
}
// CHECK-DAG: heap allocations=407 samples=407 bytes=3390
