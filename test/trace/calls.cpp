// Calls and returns pair up, however a function is left.
// RUN: %{cxx} -O2 %{collect}=call-trace %s -o %t %runtime && %t
// RUN: %{events} | FileCheck %s
// RUN: %{cxx} -O0 %{collect}=call-trace %s -o %t %runtime && %{fresh} %t
// RUN: %{events} | FileCheck %s
//
// Tail calls stay jumps in every mode, or these would overflow the stack.
// RUN: %{cxx} -O2 %{collect}=call-trace,memory-trace,dead-writes %s -o %t %runtime
// RUN: ulimit -s 256 && %{fresh} %t deep && %{fresh} INSTR_TRACE=off %t deep
#include "Inputs/test.h"

#include <csetjmp>

extern "C" {
static std::jmp_buf target;
volatile int sink;

NOINLINE void leaf() {
  sink = 1;
}

NOINLINE void leave(int depth, bool by_throwing) {
  if (depth)
    leave(depth - 1, by_throwing);
  else if (by_throwing)
    throw 1;
  else if (sink >= 0)
    std::longjmp(target, 1);
  sink = 2;
}

void odd(int n);
NOINLINE void even(int n) {
  sink = n;
  if (n)
    odd(n - 1);
}
NOINLINE void odd(int n) {
  [[clang::musttail]] return even(n - 1);
}

int (*volatile plain_function)() = rand;
NOINLINE int through_plain() {
  return plain_function();
}

NOINLINE void quit() {
  std::exit(0);
}
}

int main(int argc, char **) { // NOLINT(bugprone-exception-escape)
  // CHECK: call main:[[@LINE-1]]
  // CHECK-COUNT-2: call leave:
  // CHECK-COUNT-2: return leave:{{.*}} implied
  // CHECK-NEXT: call leaf:
  // CHECK-NEXT: return leaf:{{[0-9]+$}}
  if (!setjmp(target))
    leave(1, false);
  leaf();

  // CHECK-COUNT-3: call leave:
  // CHECK-COUNT-3: return leave:{{.*}} implied
  try {
    leave(2, true);
  } catch (int) {
    sink = 3;
  }

  // CHECK-NEXT: call even:
  // CHECK-NEXT: call odd:
  // CHECK-NEXT: call even:
  // CHECK-NEXT: return even:{{[0-9]+$}}
  // CHECK-NEXT: return odd:{{[0-9]+$}}
  // CHECK-NEXT: return even:{{[0-9]+$}}
  even(argc > 1 ? 100000 : 2);

  // CHECK-NEXT: call through_plain:
  // CHECK-NEXT: return through_plain:{{[0-9]+$}}
  // CHECK-NEXT: call quit:
  // CHECK-NEXT: return quit:{{.*}} implied
  // CHECK-NEXT: return main:{{.*}} implied
  // CHECK-NEXT: threads 1 open 0
  sink = through_plain();
  quit();
}
