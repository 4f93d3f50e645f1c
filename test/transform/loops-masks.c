// A loop of about a dozen trips stays scalar if the processor cannot mask its store. LLVM would
// store each lane of a vector behind a branch of its own.
// RUN: %check_transform loops %t %s -fplugin-arg-instr-disable=jumps,avx2
#include "../support/program.h"

unsigned short data[256];
unsigned words[256];

// CHECK-LABEL: {{^}}fill:
// CHECK-NOT: mm0
// CHECK: movw
// CHECK-NOT: mm0
// CHECK: .cfi_endproc
APART void fill(unsigned short *items, int count, unsigned short value) {
  // REMARK: [[@LINE+1]]:{{.*}} remark: loops: not vectorised: it averages an estimated 1{{.}} trips
  for (int i = 0; i < count; i++)
    items[i] = value;
}

// The programmer's pragma takes precedence.
// REMARK-NOT: not vectorised
// CHECK-LABEL: {{^}}fill_as_told:
// CHECK: movdqu %xmm0
// CHECK: .cfi_endproc
APART void fill_as_told(unsigned short *items, int count, unsigned short value) {
#pragma clang loop vectorize(enable)
  for (int i = 0; i < count; i++)
    items[i] = value;
}

// With AVX2, a store of 32 bits keeps its mask, and a narrower one still has none.
// RUN: %clang -O2 -mavx2 %plugin -fplugin-arg-instr-use=%t.fb -S %s -o - \
// RUN:   | FileCheck %s --check-prefix=AVX2
// AVX2-LABEL: {{^}}fill:
// AVX2-NOT: mm0
// AVX2-LABEL: {{^}}fill_as_told:
// AVX2-LABEL: {{^}}fill_words:
// AVX2: maskmov
// AVX2: .cfi_endproc
APART void fill_words(unsigned *items, int count, unsigned value) {
  // REMARK: [[@LINE+1]]:{{.*}} remark: loops: not vectorised
  for (int i = 0; i < count; i++)
    items[i] = value;
}

int main(int count, char **arguments) {
  (void)arguments;
  for (int i = 0; i < 50000; i++) {
    const int length = (int)(count > 1 ? below(100) : 5 + below(15));
    fill(data + i % 64, length, (unsigned short)i);
    fill_as_told(data + i % 61, length, (unsigned short)~i);
    fill_words(words + i % 64, length, i);
    note(data[i % 80] + words[i % 80]);
  }
  report("results");
  return 0;
}
