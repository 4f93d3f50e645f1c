// A well-predicted condition on a chain of loads keeps its branch, or gets it back.
// RUN: %check_transform branches %t %s -fplugin-arg-instr-disable=arguments
#include "../support/program.h"

struct node {
  int key;
  struct node *left, *right;
} nodes[2] = {{0, &nodes[1], &nodes[1]}, {9, &nodes[0], &nodes[0]}};
int data[2000];

// LLVM would turn the choice between two fields into an index.
// CHECK-LABEL: {{^}}find:
// CHECK-NOT: {{cmov|set[lgsn]}}
// CHECK: #APP
// CHECK-NOT: {{cmov|set[lgsn]}}
// CHECK: .cfi_endproc
APART int find(const struct node *at, int key, int depth) {
  while (depth--)
    // REMARK-DAG: .c:[[#@LINE+1]]:{{.*}} branches: a branch, since loads wait for it
    at = key < at->key ? at->left : at->right;
  return at->key;
}

// Only inlining shows that loads wait for this choice.
static int step(int at, int value, int key) {
    // REMARK-DAG: .c:[[#@LINE+1]]:{{.*}} branches: a branch, since loads wait for it
    at = value < key ? at | 7 : at >> 3;
  return at;
}

// CHECK-LABEL: {{^}}hop:
// CHECK-NOT: cmov
// CHECK: #APP
// CHECK-NOT: cmov
// CHECK: .cfi_endproc
APART int hop(int key, int depth) {
  int at = 0;
  while (depth--)
    at = step(at, data[at], key);
  return at;
}

// Nothing is carried from one trip to the next, so a branch would only keep it from vectors.
// CHECK-LABEL: {{^}}remap:
// CHECK-NOT: #APP
// CHECK: .cfi_endproc
APART void remap(int n) {
  for (int i = 0; i < n; i++) {
    int k = i & 127;
    if (data[k + 300] > 0)
      k = 0;
    data[i + 1000] = k;
  }
}

// The arm loads, but the branch has no say in any address.
// CHECK-LABEL: {{^}}largest:
// CHECK-NOT: #APP
// CHECK: .cfi_endproc
APART int largest(const int *at, const int *end) {
  int most = 0;
  for (; at < end; at++)
    if (__builtin_abs(most) < *at)
      most = *at;
  return most;
}

int main(int count, char **arguments) {
  (void)arguments;
  for (int i = 0; i < 400; i++)
    data[i] = i / 7 % 2 * 9;
  for (int i = 0; i < 50000; i++) {
    const int key = count > 1 ? (int)below(12) : 5;
    note(find(nodes, key, 2 + i % 2) + hop(key, 20 + i % 2 * 2));
    note(largest(data + i % 2, data + 16));
    if (i % 100 == 1)
      remap(512);
  }
  report("results");
  return 0;
}
