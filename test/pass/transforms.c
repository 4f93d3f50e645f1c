// Each transformation fires on its evidence, says so, can be turned off, and stays right on an
// input that is unlike the training one.
// RUN: %clang -O2 %create=%t.fb -fplugin-arg-instr-collect=strides,factors %s -o %t %runtime && %t
// RUN: %clang -O2 %use=%t.fb -fplugin-arg-instr-enable=all -Rpass=instr -Xclang -llvm-verify-each \
// RUN:   -fno-caret-diagnostics %s -o %t.fast 2>&1 | FileCheck %s
// RUN: %clang -O2 %use=%t.fb -S -emit-llvm %s -o - | sed -n '/^define.*@remap/,/^}/p' | not grep asm
// RUN: %clang -O2 %use=%t.fb -fplugin-arg-instr-disable=all -Rpass=instr %s -o %t.off 2>&1 | count 0
// RUN: %clang -O2 %s -o %t.plain
// RUN: diff <(%t.plain) <(%t.fast)
// RUN: diff <(%t.plain other) <(%t.fast other)
// The same feedback gives the same program.
// RUN: %clang -O2 %use=%t.fb -fplugin-arg-instr-enable=all %s -o %t.again && cmp %t.fast %t.again
// RUN: %instr dump --json %t.fb | jq -c '.functions[] | select(.name == "strided") | \
// RUN:   .strides[0].values[0], [.trips[0].buckets[] | select(.count > 0).from]' | FileCheck %s --check-prefix=DUMP
// DUMP: {"value":1024,"count":49500}
// DUMP: [32]
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))
enum { N = 50000 };
unsigned state = 1;
volatile int sink;
int data[256 * 100];

APART unsigned roll(void) {
  state = state * 1664525 + 1013904223;
  return state >> 16;
}

static int clip(int x) {
  if (x > 5)
    sink = x;
  return x;
}
// CHECK-DAG: .c:[[#@LINE+1]]:{{.*}} contexts: this call of clip has counts of its own
APART int contexts(int a, int b) { return clip(a) + clip(b); }

// CHECK-DAG: .c:[[#@LINE+1]]:{{.*}} divisors: the divisor was -7 in 100%
APART long constant(long a, long b) { return a / b; }
// CHECK-DAG: .c:[[#@LINE+1]]:{{.*}} divisors: the divisor was a power of two in 100%
APART int power(int a, int b) { return a % b + 3 * (a / b); }

// CHECK-DAG: .c:[[#@LINE+1]]:{{.*}} sizes: the size was 12 in 100%
APART void sized(void *to, size_t size) { memset(to, 1, size); }

// CHECK-DAG: .c:[[#@LINE+1]]:{{.*}} strings: the first bytes differed in 100%
APART int compare(const char *a, const char *b, size_t n) { return strncmp(a, b, n); }

// CHECK-DAG: .c:[[#@LINE+1]]:{{.*}} arguments: argument 2 was 1 in 100%
APART double scaled(int n, double factor) {
  double sum = 0;
  // CHECK-DAG: loops: not unrolled or vectorised
  for (int i = 0; i < n; i++)
    sum = i ? sum + factor * i : -factor * 0.0;
  return sum;
}

APART int coin(int x) {
  // CHECK-DAG: .c:[[#@LINE+1]]:{{.*}} branchless: a predictor missed {{[45][0-9]}}%
  if (roll() & 64)
    data[x & 15] += 3;
  return x;
}

struct node {
  int key;
  struct node *left, *right;
} nodes[2] = {{0, &nodes[1], &nodes[1]}, {9, &nodes[0], &nodes[0]}};

APART int descend(const struct node *at, int key, int depth) {
  while (depth--)
    // CHECK-DAG: .c:[[#@LINE+1]]:{{.*}} branches: a branch, since loads wait for it
    at = key < at->key ? at->left : at->right;
  return at->key;
}

#define CASE(n) case n: sink = x * (n); x += sink ^ (n); break;
APART int hot_case(int kind, int x) {
  // CHECK-DAG: .c:[[#@LINE+1]]:{{.*}} hot-cases: case 2 is tested first
  switch (kind) { CASE(1) CASE(2) CASE(3) CASE(4) CASE(5) CASE(6) }
  return x;
}

#define STEP(n) case n: x = (x >> ((n) % 3)) + (roll() & (n)); sink = n; continue;
APART unsigned interpret(const unsigned char *code, unsigned x) {
  for (;;)
    // CHECK-DAG: .c:[[#@LINE+1]]:{{.*}} threading: each of 10 cases
    switch (*code++) {
      STEP(1) STEP(2) STEP(3) STEP(4) STEP(5) STEP(6) STEP(7) STEP(8) STEP(9) STEP(10)
    default:
      return x;
    }
}

APART int strided(int step) {
  int sum = 0;
  for (const int *at = data; at < data + 100 * step; at += step)
    // CHECK-DAG: .c:[[#@LINE+1]]:{{.*}} prefetch: the address moved by 1024 bytes
    sum += *at;
  return sum;
}

// The choice between two fields would become an index.
APART int find(const struct node *at, int key, int depth) {
  while (depth--) {
    const int order = key - at->key;
    // CHECK-DAG: .c:[[#@LINE+1]]:{{.*}} branches: a branch, since loads wait for it
    if (order < 0)
      at = at->left;
    else
      at = at->right;
  }
  return at->key;
}

// Nothing is carried from one trip to the next, so a branch would only keep it from vectors.
APART void remap(int n) {
  for (int i = 0; i < n; i++) {
    int k = i & 127;
    if (data[k + 300] > 0)
      k = 0;
    data[i + 1000] = k;
  }
}

struct node list[40];
APART int walk(const struct node *at) {
  int sum = 0;
  // CHECK-DAG: .c:[[#@LINE+1]]:{{.*}} prefetch: the next node lay close before this one in 9{{.}}%
  for (; at; at = at->left)
    sum += at->key;
  return sum;
}

// CHECK-DAG: .c:[[#@LINE+1]]:{{.*}} factors: an operand was 4.00 in 100%
APART double quotient(double a, double b) { return a / b; }
APART double product(const double *factor, int n) {
  double result = n;
  for (int i = 0; i < n; i++)
    // CHECK-DAG: .c:[[#@LINE+1]]:{{.*}} factors: an operand was 1.00 in 100%
    result *= *factor;
  return result;
}

APART int mixed(int n) {
  int sum = 0;
  // CHECK-DAG: .c:[[#@LINE+1]]:{{.*}} peeling: 2 trips are peeled, as {{[89][0-9]}}% of its runs
  for (int i = 0; i < n; i++)
    sum += data[i] ^ i;
  return sum;
}

// CHECK-DAG: splitting: {{[0-9]+}} of {{[0-9]+}} blocks never ran
int main(int count, char **arguments) {
  const int other = count > 1;
  double real = 0;
  unsigned long sum = 0;
  for (int i = 1; i < 40; i++)
    list[i] = (struct node){i, &list[i - 1], NULL};
  for (int i = 0; i < N; i++) {
    const int x = other ? (int)roll() - 30000 : i;
    const char text[] = {(char)(other ? x % 3 - 1 : 'z'), (char)(x % 2), 0};
    sum = sum * 31 + contexts(other ? x : 1, other ? 1 : 9) + constant(x, other ? x % 9 * 2 - 7 : -7);
    sum += power(x, other ? (i % 9 * 2 - 8) | (i % 9 == 4) : 1 << i % 8) + coin(x);
    sized(data, other ? i % 20 : 12);
    const int order = compare(text, "\1\1", other ? i % 3 : 2);
    sum += (order > 0) - (order < 0) + descend(nodes, other ? x : 5, 2 + i % 2);
    real += 1 / (1 + scaled(3 + i % 3, other ? i % 3 - 0.5 * (i % 2) : 1));
    sum += hot_case(other || i % 2 ? i % 7 : 2, x % 100);
    sum += interpret((const unsigned char *)(other ? "\12\3\377" : "\1\2\3\4\5\6\7\10\11\12"), i);
    const double factor = other ? i % 3 * 0.5 : 1;
    real += quotient(x, other ? i % 5 + 1 : 4) + product(&factor, 1 + i % 4);
    sum += find(nodes, other ? x : 5, 2 + i % 2) + mixed(other ? i % 6 : i % 16 ? 1 + i % 2 : 100);
    if (i % 10 == 0)
      sum += walk(&list[other ? i % 40 : 39]);
    data[300 + i % 64] = 1;
    if (i % 100 == 1)
      remap(512);
    if (i % 100 == 0)
      sum += strided(other ? 3 : 256);
  }
  printf("%lu %a %d\n", sum, real, arguments != NULL);
  return 0;
}
