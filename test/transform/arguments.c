// `arguments` clones a function for a usual value, unless the program could notice the constant.
// RUN: %clang -O2 %create=%t.fb %s -o %t %runtime -lm && %t > /dev/null
// RUN: %clang -O2 %use=%t.fb -Rpass=instr -fno-caret-diagnostics -Xclang -llvm-verify-each %s -o %t.fast -lm 2> %t.remarks
// RUN: FileCheck %s --check-prefix=REMARK --implicit-check-not=arguments: < %t.remarks
// RUN: %clang -O2 %use=%t.fb -S %s -o %t.s && FileCheck %s < %t.s
// RUN: %clang -O2 %use=%t.fb -fplugin-arg-instr-disable=arguments -S %s -o %t.s && not FileCheck %s < %t.s
// RUN: %clang -O2 %s -o %t.plain -lm
// RUN: %t.plain other > %t.expected && %t.fast other > %t.got && diff %t.expected %t.got
// RUN: %clang -O2 -ffast-math %use=%t.fb -Rpass=instr -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=FAST
#include <fenv.h>
#include <stdio.h>

#define APART __attribute__((noinline))
unsigned data[64];

// CHECK-LABEL: weigh:
// CHECK:       cmpl $77777,
// CHECK:       imull $77777,
// REMARK: .c:[[#@LINE+1]]:{{.*}} arguments: argument 2 was 77777 in 100%
APART unsigned weigh(int count, unsigned factor) {
  unsigned sum = 0;
  for (int i = 0; i < count; i++)
    sum = sum * factor + data[i];
  return sum;
}

// Folded, these divisions would not raise their flag.
// FAST: .c:[[#@LINE+1]]:{{.*}} arguments: argument 2 was 0 in 100%
APART double invert(int count, double divisor) {
  double sum = 0;
  for (int i = 0; i < count; i++)
    sum += 1 / divisor;
  return sum;
}

static double inverse_of(int number) { return 1.0 / number; }
APART double invert_whole(int count, int divisor) {
  double sum = 0;
  for (int i = 0; i < count; i++)
    sum += inverse_of(divisor) + i * divisor;
  return sum;
}

APART int asks(int count, int step) {
  int sum = 0;
  for (int i = 0; i < count; i++)
    sum += (sum ^ i) * step + __builtin_constant_p(step);
  return sum;
}

int main(int count, char **arguments) {
  for (int i = 0; i < 3000; i++) {
    const int length = 3 + i % 5;
    const int unusual = count > 1 && i % 2 ? i : 0;
    data[i % 8] = i;
    feclearexcept(FE_ALL_EXCEPT);
    const double real = invert(length, unusual);
    printf("%a %d ", real, fetestexcept(FE_DIVBYZERO));
    feclearexcept(FE_ALL_EXCEPT);
    const double whole = invert_whole(length, unusual);
    printf("%a %d ", whole, fetestexcept(FE_DIVBYZERO));
    printf("%u %d\n", weigh(length, unusual ? unusual : 77777), asks(length, unusual % 3));
  }
  return arguments == NULL;
}
