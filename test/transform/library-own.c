// A program's own function is called, wherever it is defined and whatever training used.
// RUN: %instr cc --create=%t.fb -O2 %s -o %t.train && %t.train | FileCheck %s --check-prefix=SYSTEM
// DEFINE: %{use} = %instr cc --use=%t.fb -O2 -w %s -o %t
// DEFINE: %{own} = %S/Inputs/own-library.c
// __ctype_b_loc is bound for the constructor's check, and again if that turns the fast paths on.
// RUN: for flags in -flto=thin %if clang-22 %{ -fuse-ld=gold %} '-fno-lto -fno-pic -no-pie'; do \
// RUN:   %{use} $flags && env LD_DEBUG=bindings %t 2>&1 | grep 'symbol .__ctype_b_loc' | count 2 && \
// RUN:   %{use} $flags -DOWN_GETC %{own} && %t | FileCheck %s --check-prefix=GETC || exit 1; done
// RUN: for flags in '' -fno-lto; do \
// RUN:   %{use} $flags -DOWN_CONVERSION %{own} && %t | FileCheck %s --check-prefix=STARS || exit 1; done
// RUN: %{use} -flto=thin -DOWN_STRNLEN %{own} && %t | FileCheck %s --check-prefix=SYSTEM
// RUN: %clang -O2 -fPIC -shared -DOWN_GETC %{own} -o %t.so
// RUN: %{use} && env LD_PRELOAD=%t.so %t | FileCheck %s --check-prefix=GETC
// The program needs no library that it did not need before.
// RUN: llvm-readelf -d %t | grep NEEDED | not grep -v libc.so.6
// RUN: %{use} -static && %t | FileCheck %s --check-prefix=SYSTEM
// SYSTEM: {{^}}0 10000{{$}}
// GETC:   {{^}}10000 10000{{$}}
// STARS:  {{^}}0 70000{{$}}
#include <stdio.h>

int main(void) {
  FILE *zeros = fopen("/dev/zero", "r");
  int sum = 0;
  int length = 0;
  for (int i = 0; i < 10000; i++) {
    char text[20];
    sum += getc(zeros);
    length += snprintf(text, sizeof text, "%x", i % 16);
  }
  printf("%d %d\n", sum, length);
  return 0;
}
