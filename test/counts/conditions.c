// Counts follow the condition as written, in macros too, where all sites share one position.
// RUN: %same_counts %t %clang %s -Wno-constant-logical-operand
// RUN: FileCheck %s --match-full-lines < %t.counts
#include <stdio.h>

int n;
#define BOTH(x) (((x) < 1 ? n++ : n--), ((x) < 4 ? n++ : n--))

// CHECK-LABEL: constants invoke=10
void constants(int x) {
  // CHECK-NEXT: constants branch [[#@LINE+1]]:3 taken=3 not_taken=7
  if (x < 3 && sizeof(int) > 1)
    n++;
  // CHECK-NEXT: constants branch [[#@LINE+1]]:3 taken=0 not_taken=10
  if (x < 3 && 0)
    n++;
  if (sizeof(int) == 1)
    n++;
  // CHECK-NEXT: constants branch [[#@LINE+1]]:3 taken=10 not_taken=0
  if (n++, 1)
    n++;
  // CHECK-NEXT: constants short_circuit {{.*}} left=7 right=0 neither=3
  // CHECK-NEXT: constants short_circuit {{.*}} left=7 right=3 neither=0
}

// CHECK-LABEL: in_macro invoke=10
// CHECK-NEXT: in_macro branch [[#@LINE+2]]:24 taken=1 not_taken=9
// CHECK-NEXT: in_macro branch [[#@LINE+1]]:24 taken=4 not_taken=6
void in_macro(int x) { BOTH(x); }

// CHECK-LABEL: negated invoke=10
void negated(int x, const char *p, double d) {
  // CHECK-NEXT: negated branch [[#@LINE+1]]:3 taken=1 not_taken=9
  if (!x)
    n++;
  // CHECK-NEXT: negated branch [[#@LINE+1]]:3 taken=6 not_taken=4
  if (!(p && d))
    n++;
  // CHECK-NEXT: negated branch [[#@LINE+1]]:3 taken=2 not_taken=8
  if (__builtin_expect(x > 7, 0))
    n++;
  // CHECK-NEXT: negated branch [[#@LINE+1]]:10 taken=9 not_taken=1
  n += x ?: 5;
  // CHECK-NEXT: negated short_circuit {{.*}} left=5 right=1 neither=4
}

// CHECK-LABEL: value invoke=10
// CHECK-NEXT: value short_circuit [[#@LINE+2]]:33 left=2 right=1 neither=7
// CHECK-NEXT: value short_circuit [[#@LINE+1]]:43 left=3 right=4 neither=1
int value(int x) { return x < 2 || (x > 4 && x % 9 < 1); }

int main(void) {
  for (int i = 0; i < 10; i++) {
    constants(i);
    in_macro(i);
    negated(i, i % 2 ? "" : NULL, i - 1);
    n += value(i);
  }
  printf("%d\n", n);
  return 0;
}
