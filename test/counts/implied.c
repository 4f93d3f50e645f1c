// A condition that the edges imply needs no counter of its own, and its counts stay exact.
// RUN: %same_counts %t %clang %s
// RUN: FileCheck %s < %t.counts
// RUN: %clang -O2 %plugin -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR
#include <stdio.h>
volatile int sink;

// Whether the loop made a trip is asked where its exit and the way around it meet.
// CHECK-DAG: pad loop {{.*}} zero=6 positive=4 back=6 iterate=10 out=4 exit=10
// IR-LABEL: define {{.*}} @pad(
// IR-NOT: addq $1
__attribute__((noinline)) void pad(int have, int want) {
  for (; have < want; have++)
    sink = have;
}

// LLVM turns the test of the bound into another.
// CHECK-DAG: common short_circuit {{.*}} left=4 right=6 neither=24
// IR-LABEL: define {{.*}} @common(
// IR-NOT: addq $1
__attribute__((noinline)) int common(const char *left, const char *right, int limit) {
  int i = 0;
  while (i < limit && left[i] == right[i])
    i++;
  return i;
}

// IR-LABEL: define {{.*}} @main(
int main(void) {
  for (int i = 0; i < 10; i++) {
    pad(5, i);
    printf("%d\n", common("abcdefghi", "abcXefghi", i));
  }
  return 0;
}
