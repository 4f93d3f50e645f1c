// A long stride and a walk along nearby nodes are prefetched, in the direction that they take.
// RUN: %check_transform prefetch %t %s -fplugin-arg-instr-collect=strides
// RUN: %instr dump --json %t.fb | jq -c '.functions[] | select(.name == "strided") | \
// RUN:   .strides[0].values[0], [.trips[0].buckets[] | select(.count > 0).from]' \
// RUN:   | FileCheck %s --check-prefix=DUMP
// DUMP: {"value":1024,"count":49500}
// DUMP: [32]
#include "../support/program.h"

int data[256 * 100];
struct node {
  struct node *next;
  int key;
} list[40];

// CHECK-LABEL: {{^}}strided:
// CHECK: prefetcht0 {{(data\+)?8192\(}}
// CHECK: .cfi_endproc
APART int strided(const int *from, const int *to, int step) {
  int sum = 0;
  for (const int *at = from; at < to; at += step)
    // REMARK-DAG: .c:[[#@LINE+1]]:{{.*}} prefetch: the address moved by 1024 bytes
    sum += *at;
  return sum;
}

// CHECK-LABEL: {{^}}walk:
// CHECK: prefetcht0 -3072(
// CHECK: .cfi_endproc
APART int walk(const struct node *at) {
  int sum = 0;
  // REMARK-DAG: .c:[[#@LINE+1]]:{{.*}} prefetch: the next node lay close before this one in 9{{.}}%
  for (; at; at = at->next)
    sum += at->key;
  return sum;
}

// This could be a device's memory.
// CHECK-LABEL: {{^}}sample:
// CHECK-NOT: prefetch
// CHECK: .cfi_endproc
APART int sample(const volatile int *at) {
  int sum = 0;
  for (int i = 0; i < 100; i++, at += 256)
    sum += *at;
  return sum;
}

int main(int count, char **arguments) {
  (void)arguments;
  for (int i = 1; i < 40; i++)
    list[i] = (struct node){&list[i - 1], i};
  for (int i = 0; i < 500; i++) {
    data[(size_t)i % 100 * 256] = i;
    note(strided(data, data + sizeof data / sizeof *data, count > 1 ? 4 : 256) + sample(data));
    for (int k = 0; k < 4; k++)
      note(walk(&list[count > 1 ? i % 40 : 39]));
  }
  report("results");
  return 0;
}
