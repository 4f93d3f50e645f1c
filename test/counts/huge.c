// A huge function counts by calls outside its loops. Those calls give a thread its shard, and the
// inline counts after them must use it: here each fiber is resumed by threads that have none.
// RUN: %clang -O2 -c %S/../runtime/Inputs/plain_scheduler.c -o %t.scheduler.o
// RUN: %clang -O2 %create=%t.fb %s %t.scheduler.o %runtime -o %t && %t
// RUN: %counts %t.fb > %t.counts && FileCheck %s < %t.counts
// RUN: grep -c 'callee=getppid entry=4 exit=4' %t.counts | grep -x 256
// RUN: %clang -O2 %plugin -S %s -o - | FileCheck %s --check-prefix=CODE
#include <unistd.h>

enum { FIBERS = 4, SLICES = 2, TRIPS = 100000 };

void suspend(int fiber);
void run_fibers(void (*body)(int), int count, int slices);

#define FOUR(code) code code code code

static volatile int sink;
static volatile int seven = 7;

// CODE-LABEL: body:
// CODE:       callq suspend
// CODE-NOT:   __instr_attach
// CODE:       callq __instr_{{.*}}_outlined
// CODE:       Loop Header
// CODE-NOT:   callq
// CODE:       incq
// CODE:       callq __instr_find_value_outlined
// CHECK-DAG: body invoke=4
static void body(int fiber) {
  FOUR(FOUR(FOUR(FOUR(getppid();))))
  // CHECK-DAG: body call {{.*}} callee=suspend entry=4 exit=4
  suspend(fiber);
  // CHECK-DAG: body loop {{.*}} iterate=400000 out=4
  for (int i = 0; i < TRIPS; i++)
    sink = i;
  // CHECK-DAG: body value {{.*}} total=4 7=4
  sink = fiber / seven;
}

int main(void) {
  run_fibers(body, FIBERS, SLICES);
  _exit(0);
}
