// Recursion that a plain build runs in constant stack must do so in training too. Each count is
// exact unless its record is marked as estimated.
// RUN: %clang -O2 %s %S/Inputs/tail-calls-other.c -o %t.plain && (ulimit -s 256 && %t.plain 200000)
// RUN: %clang -O2 %create=%t.fb %s %S/Inputs/tail-calls-other.c -o %t %runtime -g \
// RUN:   -Xclang -llvm-verify-each
// RUN: (ulimit -s 256 && %t 200000)
// RUN: %counts %t.fb | FileCheck %s --check-prefix=DEEP
// RUN: %instr merge -o %t.instr %t.fb && %instr dump --json %t.instr \
// RUN:   | jq -c '[.functions[] | select(any(.branches[], .switches[]; .estimated)) | .name] | sort' \
// RUN:   | FileCheck %s --check-prefix=ESTIMATED
// ESTIMATED: ["by_pointer","by_switch","checked","ping","pong","reporting","there"]

// RUN: %clang -O2 -flto -fuse-ld=lld -DLTO %create=%t.lto.fb %s %S/Inputs/tail-calls-other.c \
// RUN:   -o %t.lto %runtime && (ulimit -s 256 && %t.lto 200000)
// RUN: %clang -O2 -fPIC %create=%t.calls.fb -fplugin-arg-instr-probes=calls %s \
// RUN:   %S/Inputs/tail-calls-other.c -o %t.calls %runtime && (ulimit -s 256 && %t.calls 200000)

// While the recursion is shallow, every count is the one that -O0 gives.
// RUN: %clang -O0 %create=%t.O0.fb %s %S/Inputs/tail-calls-other.c -o %t.O0 %runtime && %t.O0 20
// RUN: rm -r %t.fb && %t 20
// RUN: %counts %t.O0.fb > %t.expected && %counts %t.fb | diff %t.expected -
// RUN: %instr dump --json %t.fb | jq -e 'any(.functions[] | .branches[], .switches[]; .estimated) | not'
#include <stdlib.h>

#define APART __attribute__((noinline))

int back(long n);
long sum_back(long n);
long steps;
int status = 2;

static void hook(long value) { (void)value; }
APART static void hook_apart(long value) { (void)value; }

// DEEP: by_pointer invoke=200001
int by_pointer(long n);
int (*volatile next)(long) = by_pointer;
APART int by_pointer(long n) {
  if (n == 0)
    return status;
  int result = next(n - 1);
  if (result != 0) {
    hook(result);
    return result;
  }
  return 0;
}

// DEEP: by_switch invoke=200001
APART int by_switch(long n) {
  if (n == 0)
    return status;
  steps++;
  int result = by_switch(n - 1);
  switch (result) {
  case 1:
    hook(1);
    return 1;
  case 2:
    hook(2);
    return 2;
  default:
    return result;
  }
}

// DEEP: checked invoke=200001
APART long checked(long n) {
  if (n == 0)
    return status;
  steps++;
  long rest = checked(n - 1);
  if (rest > 100)
    hook(rest);
  return rest + n;
}

// What does not depend on the call is counted exactly, however deep the recursion.
// DEEP: early branch [[#@LINE+7]]:{{.*}} taken=50000 not_taken=150000
// DEEP: early loop {{.*}} iterate=300000
APART int early(long n) {
  if (n == 0)
    return status;
  steps++;
  int result = early(n - 1);
  if (n % 4 == 0)
    hook(n);
  for (long i = 0; i < (n & 3); i++)
    hook(i);
  return result;
}

APART int pong(long n);
APART int ping(long n) {
  if (n == 0)
    return status;
  steps++;
  int result = pong(n - 1);
  if (result < 0)
    hook(result);
  return result;
}
APART int pong(long n) {
  int result = ping(n);
  if (!result)
    return 0;
  hook(result);
  return result;
}

APART void reporting(long n) {
  if (n == 0)
    return;
  steps++;
  reporting(n - 1);
  if (steps & 1)
    hook_apart(n);
  for (long i = 0; i < status; i++)
    hook(i);
}

// DEEP: sum_list invoke=200001
struct node {
  struct node *next;
  long value;
};
APART long sum_list(const struct node *node) {
  if (!node)
    return 0;
  long value = node->value;
  return sum_list(node->next) + value;
}

// DEEP: there invoke=200001
int there(long n) {
  if (n == 0)
    return status;
  int result = back(n - 1);
  if (result)
    return result;
  hook(n);
  return 0;
}

long sum_there(long n) { return n == 0 ? status : (n ^ status) + sum_back(n - 1); }

// DEEP: weighed invoke=200001
// DEEP: weight invoke=200000
APART static long weight(long n) { return n * n % 7; }
APART long weighed(long n) {
  if (n == 0)
    return status;
  steps++;
  return weighed(n - 1) + weight(n);
}

int main(int argc, char **argv) {
  long n = strtol(argv[argc - 1], NULL, 10);
  struct node *nodes = calloc(n, sizeof *nodes);
  for (long i = 0; i < n; i++)
    nodes[i] = (struct node){i + 1 < n ? &nodes[i + 1] : NULL, 1};
  reporting(n);
  int wrong = by_pointer(n) != 2 || by_switch(n) != 2 || checked(n) != 2 + n * (n + 1) / 2 ||
              early(n) != 2 || ping(n) != 2 || sum_list(nodes) != n || there(n) != 2 ||
              weighed(n) < n;
#ifdef LTO
  wrong |= sum_there(n) < n;
#endif
  free(nodes);
  return wrong;
}
