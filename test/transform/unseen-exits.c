// A loop that is left inside a call gets the count that it had, whether or not it has an exit too.
// RUN: %clang -O2 %create=%t.fb %s -o %t.train %runtime && %t.train
// RUN: %clang -O2 %use=%t.fb -S -emit-llvm %s -o - \
// RUN:   | opt -passes='print<block-freq>' -disable-output 2>&1 | FileCheck %s
// RUN: %clang -O2 %create=%t.inline -DKIND=inline %s -o %t.train %runtime && %t.train
// RUN: %clang -O2 %use=%t.inline -DKIND=inline %s -o %t.fast && %t.fast
#include <setjmp.h>
#include <stdlib.h>

#ifndef KIND
#define KIND
#endif

static jmp_buf back;
static long steps;

__attribute__((noinline)) int step(long last) {
  if (++steps == last && last > 1000000)
    exit(0);
  if (steps == last)
    longjmp(back, 1);
  return steps > 0;
}

// CHECK-LABEL: block-frequency-info: left_by_longjmp
// CHECK:       count = 100{{$}}
// CHECK:       count = {{(999|1000)[0-9][0-9]$}}
__attribute__((noinline)) void left_by_longjmp(long last) {
  while (step(last))
    continue;
}

// CHECK-LABEL: block-frequency-info: endless
// CHECK:       count = {{(199|200)[0-9][0-9][0-9][0-9]$}}
KIND void endless(void) {
  for (;;)
    step(2100000);
}

int main(void) {
  for (volatile int round = 0; round < 100; round++)
    if (!setjmp(back))
      left_by_longjmp(steps + 1000);
  endless();
}
