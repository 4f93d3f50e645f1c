// Only a function's hottest divisions get a shortcut, so that compile time stays in proportion.
// RUN: %clang -O1 %create=%t.fb %s -o %t %runtime && %t > %t.expected
// RUN: %clang -O1 %use=%t.fb -Rpass=instr %s -o %t.fast 2> %t.remarks
// RUN: grep -c 'remark: divisors:' %t.remarks | grep -x 256
// RUN: FileCheck %s < %t.remarks
// RUN: %t.fast | cmp - %t.expected
#include <stdio.h>

#define FOUR(code) code code code code

volatile unsigned ten = 10;

int main(void) {
  unsigned sum = 0;
  for (unsigned i = 0; i < 1000; i++) {
    FOUR(FOUR(FOUR(FOUR(sum += i / ten;))))
    for (unsigned j = 0; j < 2; j++)
      // CHECK: .c:[[#@LINE+1]]:{{.*}} divisors: the divisor was 10 in 100% of 2000
      sum += (i + j) % ten;
  }
  printf("%u\n", sum);
}
