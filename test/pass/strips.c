// A counted loop keeps its exact counts across strips, and is still vectorised in training.
// RUN: %same_counts %t %clang %s
// RUN: FileCheck %s < %t.counts
// RUN: %clang -O2 %plugin -S -emit-llvm %s -o - | FileCheck %s --check-prefix=IR
#include <stdio.h>
unsigned items[200000];

// CHECK: fill loop {{.*}} zero=1 positive=5 back=396604 iterate=396609 out=5 exit=6
// IR-LABEL: define {{.*}} @fill(
// IR: <4 x i32>
__attribute__((noinline)) unsigned fill(int count) {
  unsigned sum = 0;
  for (int i = 0; i < count; i++)
    sum += items[i] += i;
  return sum;
}

int main(void) {
  const int counts[] = {0, 1, 65535, 65536, 65537, 200000};
  for (int i = 0; i < 6; i++)
    printf("%u\n", fill(counts[i]));
  return 0;
}
