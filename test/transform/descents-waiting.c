// A descent that may wait for ever before it touches a node must not read that node's links early.
// RUN: %clang -O2 %create=%t.fb %s -o %t.train %runtime && %t.train
// RUN: %clang -O2 %use=%t.fb -Rpass=instr %s -o %t 2>&1 | FileCheck %s
// RUN: %t halts
// RUN: %t waits
#include "../support/program.h"

#include <signal.h>
#include <unistd.h>

enum { NODES = 1023, SEARCHES = 30000 };

typedef struct node {
  unsigned key;
  struct node *left, *right;
} node;

static node nodes[NODES];
static const node *volatile last_right;
static volatile int is_ready = 1;
int halts_at_leaf = 1;

#define DEFINE_SEARCH(name, prelude)                                                               \
  APART unsigned name(const node *at, unsigned key) {                                              \
    for (unsigned depth = 0;; depth++) {                                                           \
      prelude;                                                                                     \
      if (key == at->key)                                                                          \
        return depth;                                                                              \
      if (key < at->key)                                                                           \
        at = at->left;                                                                             \
      else                                                                                         \
        last_right = at = at->right;                                                               \
    }                                                                                              \
  }

// CHECK:     :[[#@LINE+2]]:{{.*}} prefetch: both children
// CHECK-NOT: both children
DEFINE_SEARCH(goes_on, )
DEFINE_SEARCH(halts, if (!at && halts_at_leaf) for (;;))
DEFINE_SEARCH(waits, while (!is_ready))

static node *build(unsigned first, unsigned end) {
  if (first == end)
    return NULL;
  const unsigned root = (first + end) / 2;
  nodes[root] = (node){root, build(first, root), build(root + 1, end)};
  return nodes + root;
}

static void stop(int signal) {
  _exit(signal != SIGALRM);
}

int main(int count, char **arguments) {
  const node *tree = build(0, NODES);
  for (int i = 0; i < SEARCHES; i++) {
    const unsigned key = below(NODES);
    note(goes_on(tree, key) + halts(tree, key) + waits(tree, key));
  }
  report("searches");
  if (count == 1)
    return 0;
  const node *volatile nothing = NULL;
  signal(SIGALRM, stop);
  ualarm(50000, 0);
  is_ready = 0;
  note(strcmp(arguments[1], "halts") == 0 ? halts(nothing, 0) : waits(nothing, 0));
  return 1;
}
