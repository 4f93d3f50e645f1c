// Only a real tail call gives up a count, and then the record says so.
// RUN: %clang -O2 %create=%t.fb %s -o %t %runtime && %t
// RUN: %counts %t.fb | FileCheck %s
// RUN: %instr dump --json %t.fb | jq -c '[.functions[] | select([.. | .estimated?] | any) | .name]' \
// RUN:   | FileCheck %s --check-prefix=ESTIMATED
// ESTIMATED: ["search"]
#include <stdbool.h>
int fuel = 5;
volatile int wanted = -1;

// CHECK: mangle branch [[#@LINE+5]]:{{.*}} taken=4 not_taken=1
__attribute__((noinline)) unsigned mangle(unsigned x) {
  if (fuel-- <= 0)
    return x;
  x += mangle(x + 1);
  return x % 5 != 2 ? 3 : 12;
}

// CHECK: search invoke=30000001
__attribute__((noinline)) bool search(int n) { return n == wanted || (n > 0 && search(n - 1)); }

// CHECK: total invoke=30000001
// CHECK: total call {{.*}} entry=30000000 exit=30000000
__attribute__((noinline)) long total(long n) { return n == fuel + 1 ? 0 : (n ^ fuel) + total(n - 1); }

int main(void) { return mangle(1) == 77 || search(30000000) || total(30000000) == 1; }
