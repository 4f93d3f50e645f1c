// A cursor that nearly always moves by 1 does so behind a branch, and so does not wait for its step.
// RUN: %check_transform steps %t %s -fplugin-arg-instr-disable=avx2,jumps,scans
// The feedback says only whether a step was 1, and so holds none of the lengths in the data.
// RUN: %instr dump --json %t.fb | jq -c '.functions[] | select(.name == "records") | \
// RUN:   .samples[] | select(.kind == "step of one") | [.values[].value] | sort' \
// RUN:   | FileCheck %s --check-prefix=DUMP
// DUMP: [0,1]
#include "../support/program.h"

enum { SIZE = 4000 };

static unsigned char text[SIZE];
static unsigned char lengths[SIZE];
int widths[256];

// CHECK-LABEL: {{^}}by_pointer:
// CHECK: cmp{{[lq]}} $1,
// CHECK: incq
// CHECK: .cfi_endproc
APART unsigned by_pointer(const unsigned char *at, const unsigned char *end) {
  unsigned sum = 0;
  // REMARK-DAG: [[@LINE+1]]:{{.*}} remark: steps: the cursor moved by 1 in {{9[5-9]|100}}% of
  for (; at < end; at += widths[*at])
    sum += *at;
  return sum;
}

static int width_at(const unsigned char *at) {
  return widths[*at];
}

// CHECK-LABEL: {{^}}by_index:
// CHECK: cmpl $1,
// CHECK: incl
// CHECK: .cfi_endproc
APART unsigned by_index(const unsigned char *bytes, int size) {
  unsigned sum = 0;
  for (int i = 0; i < size;) {
    const int width = width_at(bytes + i);
    sum += bytes[i];
    // REMARK-DAG: [[@LINE+1]]:{{.*}} remark: steps:
    i += width;
  }
  return sum;
}

// These steps vary too much.
// REMARK-NOT: steps:
// CHECK-LABEL: {{^}}records:
// CHECK-NOT: cmp{{.}} $1,
// CHECK: .cfi_endproc
APART unsigned records(const unsigned char *at, const unsigned char *end) {
  unsigned sum = 0;
  for (; at < end; at += *at)
    sum += *at;
  return sum;
}

int main(int count, char **arguments) {
  (void)arguments;
  for (int i = 0; i < 256; i++)
    widths[i] = i < 128 ? 1 : 2 + i % 3;
  for (int round = 0; round < 50; round++) {
    for (int i = 0; i < SIZE; i++) {
      text[i] = (unsigned char)below(count > 1 ? 256 : 129);
      lengths[i] = (unsigned char)(1 + below(2));
    }
    note(by_pointer(text, text + SIZE - 4));
    note(by_index(text, SIZE));
    note(records(lengths, lengths + SIZE - 4));
  }
  report("results");
  return 0;
}
