// Inlined copies beyond the first few share a table, and the sums stay exact.
// RUN: %same_counts %t %clang %s
// RUN: FileCheck %s < %t.counts
// CHECK: apply icall {{.*}} total=40 up=30 down=10{{$}}
// CHECK: apply value {{.*}} total=40 3=30 5=10{{$}}
static int up(int x) { return x + 1; }
static int down(int x) { return x - 1; }
int (*volatile steps[])(int) = {up, down};
volatile int divisors[] = {3, 5};

static int apply(int which, int x) { return steps[which](x) / divisors[which]; }

#define FOUR(x) apply(1, apply(0, apply(0, apply(0, x))))
#define TWENTY(x) FOUR(FOUR(FOUR(FOUR(FOUR(x)))))
__attribute__((noinline)) int first(int x) { return TWENTY(x); }
__attribute__((noinline)) int second(int x) { return TWENTY(x + 1); }

int main(void) { return first(1) + second(2); }
