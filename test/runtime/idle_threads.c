// A thread takes memory and disk only for the pages of counters that it touches: in a new file, in
// one that is read and used again, and in a snapshot. A shard here has over a megabyte.
// REQUIRES: sparse-files
// DEFINE: %{small} = test $(du -sk %t.fb | cut -f1) -lt 8000
// RUN: %{cc} -c %S/Inputs/ballast.c -o %t.o && ballast=$(yes %t.o | head -32 || true)
// RUN: %{cc} %s $ballast -o %t %{shared}
// RUN: %t && %{small} && test $(stat -c %%s %t.fb/*) -gt 100000000
// RUN: %{check} -D#RUNS=1 && %t && %{small} && %{check} -D#RUNS=2
// RUN: rm -r %t.fb && %t %t.snapshot && test $(du -sk %t.snapshot | cut -f1) -lt 8000
// RUN: %counts %t.snapshot | FileCheck %s -D#RUNS=1
#include "Inputs/test.h"

#include <instr/control.h>
#include <sys/resource.h>

// CHECK: {{^}}idle invoke=[[#mul(RUNS,100)]]{{$}}
enum { THREADS = 100, MOST_KIB = 20000 };
static pthread_barrier_t barrier;

static void *idle(void *unused) {
  // The plugin does not see this call, so the thread keeps its shard.
  int (*volatile wait_for_all)(pthread_barrier_t *) = pthread_barrier_wait;
  wait_for_all(&barrier);
  return unused;
}

static long peak_kib(void) {
  struct rusage usage;
  EXPECT(getrusage(RUSAGE_SELF, &usage) == 0);
  return usage.ru_maxrss;
}

int main(int argc, char **argv) {
  long before = peak_kib();
  pthread_t threads[THREADS];
  pthread_barrier_init(&barrier, NULL, THREADS);
  for (int i = 0; i < THREADS; i++)
    threads[i] = start_thread(idle, NULL);
  for (int i = 0; i < THREADS; i++)
    join_thread(threads[i]);
  EXPECT(peak_kib() - before < MOST_KIB);
  return argc > 1 ? instr_write_snapshot(argv[1]) : 0;
}
