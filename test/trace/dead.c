// Pairs have their bytes, call paths and objects.
// RUN: %{cc} -O0 %{collect}=dead-writes %s -o %t %runtime && %t && %{pairs} | FileCheck %s
// RUN: %{cc} -O2 %{collect}=dead-writes %s -o %t %runtime && %{fresh} %t
// RUN: %{pairs} | FileCheck %s --check-prefixes=CHECK,SIZES
// RUN: %if m32 %{ %{cc} -O2 %{collect}=dead-writes %s -o %t %{runtime32} && %{fresh} %t %}
// RUN: %{pairs} | FileCheck %s
//
// Runs add up, and the ordinary counts are there too.
// RUN: %t && %{pairs} | FileCheck %s --check-prefix=TWICE
// RUN: %counts %t.fb | FileCheck %s --check-prefix=COUNTS
// RUN: %instr dead-writes --top=1 %t.fb | FileCheck %s --check-prefix=TEXT
// CHECK: dead 4319{{$}}
// SIZES: thread 2 2 1001 1 2 1 large 2 600
// TWICE: dead 8638{{$}}
// COUNTS: descend invoke=2002
// TEXT: #1 8000 bytes, {{.*}}% of all written, in descend
// TEXT: more lines
#include "Inputs/test.h"

typedef int vector __attribute__((vector_size(16)));
volatile int deepest;
_Alignas(16) char shared[32];

// CHECK: pair 4000 global deepest descend:[[@LINE+2]]<main:{{[0-9]+}} by descend:{{[0-9]+}}<main:{{[0-9]+$}}
NOINLINE void descend(int depth) {
  deepest = depth;
  if (depth)
    descend(depth - 1);
  KEEP(0);
}

// CHECK-NEXT: pair 300 heap make:[[@LINE+3]]<heap:[[@LINE+7]]<main:{{[0-9]+}} heap:[[@LINE+8]]<
// CHECK-SAME: by heap:[[@LINE+9]]<main:
NOINLINE char *make(void) {
  return malloc(300);
}

NOINLINE void heap(void) {
  char *block = make();
  memset(block, 1, 300);
  KEEP(block);
  memset(block, 2, 300);
  KEEP(block);
  free(block);
}

// CHECK-NEXT: pair 10 local wide partly:[[@LINE+4]]<{{.*}} by partly:[[@LINE+5]]<
// CHECK-NEXT: pair 6 global shared partly:[[@LINE+5]]<{{.*}} by partly:[[@LINE+7]]<
NOINLINE void partly(char *p) {
  volatile long double wide;
  wide = 1;
  wide = 2;
  *(volatile vector *)p = (vector){1};
  (void)*(volatile short *)(p + 10);
  *(volatile int64_t *)(p + 8) = (int64_t)wide;
}

// CHECK-NEXT: pair 2 local array put:[[@LINE+3]]<inlined:[[@LINE+8]]<main:{{[0-9]+}} by
// CHECK-SAME: put:[[@LINE+2]]<inlined:[[@LINE+8]]<main:
static inline void put(volatile short *p) {
  *p = 1;
}

NOINLINE void inlined(int index) {
  short array[8];
  put(array + index);
  put(array + index);
}

// CHECK-NEXT: pair 1 global hidden unreachable:[[@LINE+4]]<
// CHECK-NOT: pair
NOINLINE void unreachable(void) {
  static volatile char hidden;
  hidden = 1;
  getppid();
  hidden = 2;
  (void)hidden;
}

int main(int argc, char **argv) {
  (void)argv;
  descend(1000);
  heap();
  partly(shared);
  inlined(argc);
  unreachable();
}
