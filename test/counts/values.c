// Values and call targets are counted whether or not inlining makes them constant.
// RUN: %same_counts %t %clang %s
// RUN: FileCheck %s < %t.counts
// RUN: %clang -O2 -D_FORTIFY_SOURCE=2 %create=%t.fortified %s -o %t %runtime && %t
// RUN: %counts %t.fortified | FileCheck %s
#include <stdio.h>
#include <string.h>

static int twice(int x) { return 2 * x; }
int square(int x) { return x * x; }
int (*volatile chosen)(int) = square;
volatile long minus_three = -3;

// CHECK: apply call {{.*}} entry=9 exit=9
// CHECK: apply icall {{.*}} total=9 square=6 twice=3{{$}}
static int apply(int (*f)(int), int x) { return f(x) + 1; }

// CHECK: divide value {{.*}} kind=divisor total=9 -3=6 5000000000=3{{$}}
static long divide(long a, long b) { return a / b + a / 7; }

// CHECK: move value {{.*}} kind=size total=6 4=3 0=2 1=1{{$}}
// CHECK: move value {{.*}} kind=size total=6 4=3 0=2 1=1{{$}}
// CHECK: move value {{.*}} kind=size total=6 4=3 0=2 1=1{{$}}
static int move(char *to, const char *from, size_t size) {
  memset(to, 'x', size);
  memcpy(to + 4, from, size);
  return memcmp(to, from, size) > 0;
}

int main(void) {
  char buffer[8];
  long n = 0;
  for (int i = 0; i < 3; i++) {
    n += apply(twice, i) + apply(chosen, i) + apply(square, i);
    n += divide(n, minus_three) + divide(n, -3) + divide(n, 5000000000);
    n += move(buffer, "abcd", 4) + move(buffer, "abcd", chosen(i) % 2);
  }
  printf("%ld\n", n);
  return 0;
}
