// Functions that leave little room for a counter run as they do in a plain build.
// RUN: %{cc} %s -o %t %{shared}
// RUN: %t && %{check}
// RUN: %counts %t.fb | not grep '^opted_out'
#include "Inputs/test.h"

enum { DEPTH = 50000000 };

__attribute__((naked)) static int naked(void) {
#ifdef __aarch64__
  __asm__("mov w0, #42; ret");
#else
  __asm__("mov $42, %eax; ret");
#endif
}

UNCOUNTED NOINLINE static int opted_out(int x) {
  return x ? 1 : 2;
}

// CHECK-DAG: {{^}}jump invoke=10{{$}}
NOINLINE static int jump(int x) {
#ifdef __aarch64__
  __asm__ goto("cbnz %w0, %l1" : : "r"(x) : : nonzero);
#else
  __asm__ goto("test %0, %0; jnz %l1" : : "r"(x) : "cc" : nonzero);
#endif
  return 0;
nonzero:
  return 1;
}

// CHECK-DAG: {{^}}even invoke=25000001{{$}}
// CHECK-DAG: {{^}}odd invoke=25000000{{$}}
static int odd(long n);

NOINLINE static int even(long n) {
  if (n == 0)
    return 1;
  return odd(n - 1);
}

NOINLINE static int odd(long n) {
  if (n == 0)
    return 0;
  return even(n - 1);
}

// CHECK-DAG: {{^}}descend invoke=50000001{{$}}
// CHECK-DAG: {{^}}descend icall {{.*}} total=50000000 descend=50000000{{$}}
static int descend(long n);
static int (*volatile next)(long) = descend;

static int descend(long n) {
  if (n == 0)
    return 7;
  __attribute__((musttail)) return next(n - 1);
}

int main(void) {
  static volatile long depth = DEPTH;
  EXPECT(naked() == 42 && opted_out((int)depth) == 1);
  for (int i = 0; i < 10; i++)
    EXPECT(jump(i % 2) == i % 2);
  EXPECT(even(depth) == 1 && descend(depth) == 7);
  return 0;
}
