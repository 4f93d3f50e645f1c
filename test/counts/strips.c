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

// So is one whose condition became a select.
// CHECK: mark branch {{.*}} taken=198303 not_taken=198306
// IR-LABEL: define {{.*}} @mark(
// IR: <4 x float>
float levels[200000];
__attribute__((noinline)) void mark(int count) {
  for (int i = 0; i < count; i++)
    levels[i] = i & 1 ? 0.5F : -0.5F;
}

// The copies of an unrolled condition share one addition.
// CHECK: round_all branch {{.*}} taken=12 not_taken=12
// IR-LABEL: define {{.*}} @round_all(
// IR: addq $1
// IR-NOT: addq $1
__attribute__((noinline)) void round_all(const float *from) {
  for (int i = 0; i < 4; i++)
    items[i] = (int)(from[i] + (from[i] < 0 ? -0.5F : 0.5F));
}

// IR-LABEL: define {{.*}} @main(
int main(void) {
  const int counts[] = {0, 1, 65535, 65536, 65537, 200000};
  for (int i = 0; i < 6; i++) {
    printf("%u\n", fill(counts[i]));
    mark(counts[i]);
    round_all((const float[]){-1.5F, 2.5F, (float)i, -0.25F});
  }
  return 0;
}
