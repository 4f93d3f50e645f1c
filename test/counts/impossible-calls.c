// A call under a condition that a plain build folds away needs no definition in training either.
// Other calls stay, and the tests are still counted.
// RUN: %clang -O2 %create=%t.fb %s -o %t %runtime && %t | count 1
// RUN: %counts %t.fb | FileCheck %s
// RUN: %clangxx -O2 -x c++ %create=%t.cxx.fb %s -o %t %runtime && %t | count 1
#include <stdio.h>
#include <unistd.h>

void nowhere(void);
__attribute__((error("reachable"))) void refused(int code);

static void release(const int *guard) {
  if (*guard)
    puts("released");
}

// CHECK-DAG: order branch [[#@LINE+3]]:3 taken=0 not_taken=3
__attribute__((noinline)) void order(double x, double y) {
  __attribute__((cleanup(release))) const int guard = x == 3;
  if (!(__builtin_isunordered(x, y) || x >= y || x < y))
    nowhere();
}

__attribute__((noinline)) void bits(unsigned x) {
  if ((x & 6) == 6 && (x & 3) == 0)
    refused(1);
}

// CHECK-DAG: possible call {{.*}} callee=_exit entry=1 exit=0
__attribute__((noinline)) void possible(double x, double y) {
  if (!(x >= y || x < y))
    _exit(0);
}

int main(void) {
  order(1, 2);
  order(3, 2);
  order(__builtin_nan(""), 2);
  bits(6);
  fflush(stdout);
  possible(__builtin_nan(""), 2);
  return 1;
}
