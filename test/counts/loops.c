// Every field of a loop is measured, per activation, however the loop is left.
// RUN: %same_counts %t %clang %s
// RUN: FileCheck %s < %t.counts
#include <stdio.h>
#include <stdlib.h>

int n;

// CHECK: duff loop {{.*}} zero=0 positive=1 back=4 iterate=5 out=3 exit=3
void duff(int count) {
  int rounds = (count + 1) / 2;
  switch (count % 2) {
  default:
    do {
      n++;
    case 1:
      n++;
    } while (--rounds > 0);
  }
}

void forms(int m) {
  // CHECK: forms loop [[#@LINE+1]]:3 zero=1 positive=4 back=5 iterate=9 out=2 exit=3
  for (int i = 0; i < m; i++)
    if (i == 2)
      break;
  int k = m;
  // CHECK: forms loop [[#@LINE+1]]:3 zero=0 positive=5 back=6 iterate=11 out=5 exit=5
  do
    n++;
  while (--k > 0);
  // CHECK: forms loop [[#@LINE+1]]:3 zero=0 positive=5 back=10 iterate=15 out=0 exit=0
  for (k = 0;; k++)
    if (k == m)
      break;
  // CHECK: forms loop [[#@LINE+2]]:3 zero=1 positive=4 back=6 iterate=10 out=4 exit=5
#pragma clang loop unroll(disable)
  while (k-- > 0)
    continue;
  // CHECK-NOT: forms loop
  do {
  } while (0);
}

int leave(int now) {
  if (now) {
    printf("%d\n", n);
    exit(0);
  }
  return 0;
}

// The arrival that exits in its first test neither skipped the body nor ran it.
// CHECK: lost loop {{.*}} zero=1 positive=0 back=0 iterate=0 out=0 exit=1
void lost(int now) {
  while (leave(now))
    n++;
}

// CHECK: recursive loop {{.*}} zero=8 positive=8 back=7 iterate=15 out=8 exit=16
void recursive(int depth) {
  for (int i = 0; i < depth; i++)
    recursive(i);
}

int main(void) {
  for (int m = 0; m < 5; m++)
    forms(m);
  duff(3);
  duff(4);
  duff(5);
  recursive(4);
  lost(0);
  lost(1);
  return 1;
}
