// A descent prefetches both children, whether links are pointers or positions. It reads no page
// that the plain program would not: half of one node lies in a page that cannot be read.
// RUN: %check_transform prefetch %t %s -fplugin-arg-instr-disable=avx2
// REMARK-COUNT-2: remark: prefetch: both children
// RUN: %clang -O2 %use=%t.fb -fsanitize=address -Rpass=instr -c %s -o %t.o 2>&1 | not grep 'both children'
#include "../support/program.h"

#include <sys/mman.h>

enum { NODES = 4095, PAGE = 4096, SEARCHES = 30000 };

typedef struct node {
  struct node *left;
  struct node *right;
  unsigned key;
} node;

static node nodes[NODES];
static uint16_t keys[NODES + 1];
unsigned turns[NODES + 1];

// CHECK-LABEL: {{^}}by_pointer:
// CHECK-COUNT-2: prefetcht0
// CHECK:       .cfi_endproc
APART unsigned by_pointer(const node *at, unsigned key) {
  unsigned best = 0;
  while (at)
    if (key < at->key) {
      at = at->left;
    } else {
      turns[at - nodes] = best = at->key;
      at = at->right;
    }
  return best;
}

// CHECK-LABEL: {{^}}by_distance:
// CHECK-COUNT-4: prefetcht0
// CHECK:       .cfi_endproc
APART unsigned by_distance(const uint32_t *links, uint32_t now, uint32_t link, unsigned key) {
  unsigned depth = 0;
  for (uint32_t distance; (distance = now - link) <= NODES; depth++) {
    const uint32_t *pair = links + 2L * distance;
    if (key < keys[distance]) {
      link = pair[0];
    } else {
      turns[distance]++;
      link = pair[1];
    }
  }
  return depth;
}

// Returns the number of the subtree's root, or NODES + 1 if it is empty.
static uint32_t build(uint32_t *links, uint32_t first, uint32_t end) {
  if (first == end)
    return NODES + 1;
  const uint32_t root = (first + end) / 2;
  const uint32_t left = build(links, first, root);
  const uint32_t right = build(links, root + 1, end);
  keys[root] = (uint16_t)(root * 16);
  nodes[root] = (node){left > NODES ? NULL : nodes + left, right > NODES ? NULL : nodes + right,
                       keys[root]};
  links[2L * root] = -left;
  links[2L * root + 1] = -right;
  return root;
}

int main(int count, char **arguments) {
  const size_t size = 8L * PAGE;
  char *memory = mmap(NULL, size + PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED || mprotect(memory + size, PAGE, PROT_NONE) != 0)
    return 1;
  (void)arguments;
  uint32_t *links = (uint32_t *)memory + 1;
  const uint32_t root = build(links, 0, NODES);
  for (int i = 0; i < SEARCHES; i++) {
    const unsigned key = below(count > 1 ? 5000 : 65536);
    note(by_pointer(nodes + root, key));
    note(by_distance(links, 0, -root, key));
  }
  keys[NODES] = 1;
  links[2L * NODES] = -root;
  note(by_distance(links, 0, -NODES, 0));
  report("descents");
  return 0;
}
