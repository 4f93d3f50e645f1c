// A fiber's calls nest under its own callers, however it is suspended and wherever its stack is.
// RUN: %{cc} -O2 %{collect}=call-trace %s -o %t %runtime && %{fresh} %t
// RUN: %instr trace --to=folded %t.fb | sort > %t.folded
// RUN: FileCheck %s --match-full-lines --implicit-check-not='{{.}}' < %t.folded
// RUN: %{cc} -O0 %{collect}=call-trace,memory-trace %s -o %t %runtime && %{fresh} %t
// RUN: %instr trace --to=folded %t.fb | sort | diff - %t.folded
// CHECK:      body 2
// CHECK-NEXT: body;leaf 6
// CHECK-NEXT: body;step 6
// CHECK-NEXT: body;step;leaf 6
// CHECK-NEXT: body;step;yield 6
// CHECK-NEXT: jumper 1
// CHECK-NEXT: jumper;leaf 1
// CHECK-NEXT: main 1
// CHECK-NEXT: main;jump 1
// CHECK-NEXT: main;jump;leaf 2
// CHECK-NEXT: main;jump;prepare 1
// CHECK-NEXT: main;prepare 2
// CHECK-NEXT: main;run 8
// CHECK-NEXT: main;run;leaf 8
//
// By default each call is listed once. --fibers lists it again whenever its fiber resumes.
// RUN: %{events} | FileCheck %s --check-prefix=CLOSED
// RUN: %{totals} | FileCheck %s --check-prefix=ONCE
// RUN: %instr trace --json --fibers %t.fb | %python %S/Inputs/brief.py events | grep -v size= \
// RUN:   | FileCheck %s --check-prefixes=AGAIN,CLOSED
// ONCE:       yield call 6
// ONCE-NEXT:  yield read
// ONCE-NEXT:  yield return 6
// AGAIN:      call yield:
// AGAIN-NEXT: return yield:{{.*}} implied
// AGAIN-NEXT: return step:{{.*}} implied
// AGAIN-NEXT: return body:{{.*}} implied
// AGAIN-NEXT: call main:{{.*}} implied
// AGAIN-NEXT: call run:{{.*}} implied
// AGAIN-NEXT: call leaf:{{[0-9]+$}}
// AGAIN-NEXT: return leaf:{{[0-9]+$}}
// AGAIN-NEXT: return run:{{[0-9]+$}}
// CLOSED:     threads 1 open 0
#include "Inputs/test.h"

#include <ucontext.h>

enum { STACK = 1 << 16, STEPS = 3 };

static ucontext_t scheduler, fibers[2];
static int running;
static volatile int sink;

static NOINLINE void leaf(void) {
  sink = 1;
}

static NOINLINE void yield(void) {
  swapcontext(&fibers[running], &scheduler);
}

static NOINLINE void step(void) {
  yield();
  leaf();
}

static NOINLINE void body(void) {
  for (int i = 0; i < STEPS; i++) {
    step();
    leaf();
  }
}

static NOINLINE void prepare(ucontext_t *fiber, void (*start)(void), char *stack) {
  getcontext(fiber);
  fiber->uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK};
  fiber->uc_link = &scheduler;
  makecontext(fiber, start, 0);
}

static NOINLINE void run(int fiber) {
  running = fiber;
  swapcontext(&scheduler, &fibers[fiber]);
  leaf();
}

static NOINLINE void jumper(void) {
  leaf();
  setcontext(&scheduler);
}

static NOINLINE void jump(char *stack) {
  static volatile int passes;
  prepare(&fibers[0], jumper, stack);
  getcontext(&scheduler);
  leaf();
  if (!passes++)
    setcontext(&fibers[0]);
}

int main(void) {
  static char far[STACK];
  char near[STACK];
  prepare(&fibers[0], body, far);
  prepare(&fibers[1], body, near);
  for (int i = 0; i < 2 * (STEPS + 1); i++)
    run(i % 2);
  jump(far);
  return 0;
}
