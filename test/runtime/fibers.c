// Fibers that several threads resume at once are counted exactly, though those threads never enter
// an instrumented function, and though the process ends without running destructors.
// RUN: %clang -O2 -fPIC -c %S/Inputs/plain_scheduler.c -o %t.scheduler.o
// DEFINE: %{compile} = %clang %plugin -fplugin-arg-instr-create=%t.fb %s %t.scheduler.o %runtime
// DEFINE: %{run} = %t && %counts %t.fb | FileCheck %s && rm -r %t.fb
// RUN: %{compile} -O2 -o %t && %{run}
// RUN: %{compile} -O0 -o %t && %{run}
// RUN: %{compile} -O2 -fplugin-arg-instr-probes=calls -o %t && %{run}
// RUN: %{compile} -O2 -fPIC -shared -o %t.so && %clang %t.so -o %t && %{run}
#include <unistd.h>

enum { FIBERS = 4, SLICES = 5, TRIPS = 100000 };

void suspend(int fiber);
double suspend_with(int fiber, double result);
void run_fibers(void (*body)(int), int count, int slices);

static void (*volatile suspend_indirectly)(int) = suspend;
static volatile int sink;
static volatile int failed;

// Without a test of its own for a shard, as only instrumented code calls it.
__attribute__((noinline)) static void work(void) {
  for (int i = 0; i < TRIPS; i++)
    sink = i;
}

__attribute__((noinline)) static void suspend_by_tail_call(int fiber) {
  suspend(fiber);
}

__attribute__((noinline)) static void suspend_and_go_on(int fiber) {
  suspend(fiber);
  sink = 0;
}

// CHECK: body invoke=4
// CHECK-COUNT-5: body call {{.*}} callee=work entry=4 exit=4
static void body(int fiber) {
  work();
  if (suspend_with(fiber, 2.5) != 2.5)
    failed = 1;
  work();
  suspend_indirectly(fiber);
  work();
  suspend_by_tail_call(fiber);
  work();
  suspend_and_go_on(fiber);
  work();
}

// CHECK: work invoke=20
// CHECK: work loop {{.*}} iterate=2000000 out=20
int main(void) {
  run_fibers(body, FIBERS, SLICES);
  _exit(failed);
}
