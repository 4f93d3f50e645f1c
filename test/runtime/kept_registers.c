// The calls that give a thread its shard and record a first run are hidden from the compiler, so
// they must keep every register and the red zone. Here the runtime's side of them destroys all that
// the calling convention lets it, and needs an aligned stack.
// UNSUPPORTED: emulated
// RUN: %clang -O2 -fPIC -c %S/Inputs/plain_scheduler.c -o %t.scheduler.o
// RUN: %clang -O2 -fPIC -c %S/Inputs/clobbering_runtime.c -o %t.runtime.o
// DEFINE: %{compile} = %clang -O2 %create=%t.fb %s %t.scheduler.o %t.runtime.o %runtime \
// DEFINE:   -Wl,--wrap=__instr_enter,--wrap=__instr_attach
// DEFINE: %{run} = %t && %counts %t.fb | FileCheck %s && rm -r %t.fb
// RUN: %{compile} -o %t && %{run}
// RUN: %{compile} -ffunction-sections -g -fno-integrated-as -gdwarf-4 -o %t && %{run}
// RUN: %{compile} -fPIC -shared -o %t.so && %clang %t.so -o %t && %{run}
// RUN: %clang -O2 %plugin -S %s -o - | FileCheck %s --check-prefix=FUSED
// RUN: %clang -O2 %plugin -S %s -o - -mavx | FileCheck %s --check-prefix=APART
// APART-NOT: _fused
// APART:     __instr_attach_thunk
// APART-NOT: _fused
#include <stdlib.h>
#include <unistd.h>

enum { FIBERS = 4, SLICES = 2 };

double suspend_with(int fiber, double result);
void run_fibers(void (*body)(int), int count, int slices);

extern _Atomic int clobbering_enters, clobbering_attaches;

// FUSED-LABEL: weigh:
// FUSED-NOT:   pushq %rax
// FUSED:       callq __instr_enter_fused
// CHECK-DAG: weigh invoke=1
__attribute__((noinline)) double weigh(long a, long b, long c, long d, long e, long f, double x,
                                       double y) {
  volatile long in_red_zone[] = {a, b, c, d, e, f};
  double sum = x - y;
  for (int i = 0; i < 6; i++)
    sum = sum * 2 + (double)in_red_zone[i];
  return sum;
}

// FUSED-LABEL: body:
// FUSED:       callq __instr_attach_fused
// CHECK-DAG: body call {{.*}} callee=suspend_with entry=4 exit=4
static void body(int fiber) {
  if (suspend_with(fiber, fiber + 0.5) != fiber + 0.5)
    abort();
}

int main(void) {
  static volatile long one = 1;
  const double sum = weigh(one, one + 1, one + 2, one + 3, one + 4, one + 5, one * 3.0, one * 2.0);
  run_fibers(body, FIBERS, SLICES);
  _exit(sum != 184 || !clobbering_enters || !clobbering_attaches);
}
