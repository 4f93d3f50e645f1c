// Each kind of access has its address, size and line.
// RUN: %{cc} -O2 %{collect}=memory-trace %s -o %t %runtime && %t
// RUN: %{events} | FileCheck %s --implicit-check-not=call
// RUN: %if m32 %{ %{cc} -O2 %{collect}=memory-trace %s -o %t %{runtime32} && %{fresh} %t %}
// RUN: %{events} | FileCheck %s
// RUN: %if avx2 %{ %{cc} -O2 -mavx2 %{collect}=memory-trace %s -o %t %runtime && %{fresh} %t %}
// RUN: %if avx2 %{ %{events} | FileCheck %s --check-prefix=MASKED %}
#include "Inputs/test.h"

typedef int vector __attribute__((vector_size(16)));
_Alignas(64) char memory[256];
volatile size_t length = 37;

NOINLINE void scalars(char *p) {
  *(volatile char *)p = 1;                    // CHECK: write scalars:[[@LINE]] size=1 at=0
  (void)*(volatile short *)(p + 2);           // CHECK-NEXT: read scalars:[[@LINE]] size=2 at=2
  *(volatile long double *)(p + 16) = 1;      // CHECK-NEXT: write scalars:[[@LINE]] size=10 at=16
  *(volatile vector *)(p + 32) = (vector){1}; // CHECK-NEXT: write scalars:[[@LINE]] size=16 at=32
}

NOINLINE void atomics(int *p) {
  // CHECK-NEXT: read atomics:[[@LINE+2]] size=4 at=0
  // CHECK-NEXT: write atomics:[[@LINE+1]] size=4 at=0
  __sync_fetch_and_add(p, 1);
  // CHECK-NEXT: read atomics:[[@LINE+1]] size=4 at=4
  __sync_bool_compare_and_swap(p + 1, 1, 2);
  // CHECK-NEXT: read atomics:[[@LINE+2]] size=4 at=4
  // CHECK-NEXT: write atomics:[[@LINE+1]] size=4 at=4
  __sync_bool_compare_and_swap(p + 1, 0, 2);
}

static inline void fill(char *p, size_t size) {
  memset(p, 1, size); // CHECK: write fill:[[@LINE]] size=37
}

NOINLINE void ranges(char *p, size_t size) {
  fill(p, size);
  KEEP(p);
  // CHECK-NEXT: read ranges:[[@LINE+2]] size=38 at=0
  // CHECK-NEXT: write ranges:[[@LINE+1]] size=38 at=100
  memcpy(p + 100, p, size + 1);
  KEEP(p);
  memset(p, 0, size - 37); // CHECK-NEXT: threads
}

#ifdef __AVX2__
NOINLINE void masked(int *p, vector mask) {
  // MASKED: write masked:[[@LINE+3]] size=4 at=0
  // MASKED-NEXT: write masked:[[@LINE+2]] size=4 at=12
  // MASKED-NOT: masked
  __builtin_ia32_maskstored((vector *)p, mask, mask);
}
#endif

int main(void) {
  scalars(memory);
  atomics((int *)(memory + 64));
#ifdef __AVX2__
  masked((int *)memory, (vector){-1, 0, 0, -(int)length});
#endif
  ranges(memory, length);
}
