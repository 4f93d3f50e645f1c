// The integer way to a floating-point remainder gives fmod's bits, errno and flags.
// RUN: %clang -O2 %create=%t.fb %s -o %t %runtime -lm && %t > /dev/null
// RUN: %instr dump --json %t.fb | jq -c '.functions[] | select(.name == "wide") | \
// RUN:   .samples[] | [.kind, .values[].value]' | FileCheck %s --check-prefix=DUMP
// DUMP: ["whole operands",1]
// RUN: %clang -O2 %use=%t.fb -Rpass=instr %s -o %t.fast -lm 2>&1 | FileCheck %s
// RUN: %clang -O2 %s -o %t.plain -lm
// RUN: %t.plain odd > %t.expected
// RUN: %t.fast odd > %t.got && diff %t.expected %t.got
// The probe that looks at the operands raises no flag either.
// RUN: %t odd > %t.got && diff %t.expected %t.got
// RUN: %clang -O2 %use=%t.fb -fplugin-arg-instr-disable=avx2 -S %s -o - | FileCheck %s --check-prefix=CODE
// CODE-LABEL: wide:
// CODE:       div{{[lq]}}
// CODE:       cvtsi2sd
// CODE-LABEL: narrow:
// CHECK-COUNT-2: remark: divisors: both operands were whole in 100%
#define _GNU_SOURCE
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>

__attribute__((noinline)) double wide(double a, double b) { return fmod(a, b); }
__attribute__((noinline)) float narrow(float a, float b) { return fmodf(a, b); }

int main(int count, char **arguments) {
  static const volatile double odd[] = {
      0.0,        -0.0,   1,          -1,     3,      -6,     7.5,   0.25,     1e-310,    16777217,
      0x1p53 - 1, 0x1p53, 0x1p53 + 2, 0x1p62, 0x1p63, 0x1p64, 1e300, INFINITY, -INFINITY, NAN};
  enum { ODD = sizeof odd / sizeof *odd };
  for (int i = 0; i < (count > 1 ? ODD * ODD : 9000); i++) {
    const double a = count > 1 ? odd[i / ODD] : i;
    const double b = count > 1 ? odd[i % ODD] : i % 9 + 1;
    errno = 0;
    feclearexcept(FE_ALL_EXCEPT);
    const double result = wide(a, b);
    printf("%a %d %x", result, errno, fetestexcept(FE_ALL_EXCEPT));
    const volatile float c = (float)a;
    const volatile float d = (float)b;
    feclearexcept(FE_ALL_EXCEPT);
    const float small = narrow(c, d);
    printf(" %x %a\n", fetestexcept(FE_ALL_EXCEPT), small);
  }
  return arguments == NULL;
}
