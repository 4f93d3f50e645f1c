/* Finds each packet's route in a search tree. Packets come in long bursts to one address. */
#include "kernel.h"

enum { ROUTES = 4096 };

typedef struct node {
  struct node *left, *right;
  uint32_t start, port;
} node;

static void insert(node **link, node *route) {
  while (*link)
    link = route->start < (*link)->start ? &(*link)->left : &(*link)->right;
  *link = route;
}

static uint32_t port_for(const node *tree, uint32_t address) {
  const node *best = NULL;
  while (tree) {
    if (address < tree->start) {
      tree = tree->left;
    } else {
      best = tree;
      tree = tree->right;
    }
  }
  return best ? best->port : 0;
}

static uint64_t kernel(int passes, int shape) {
  static node routes[ROUTES];
  node *tree = NULL;
  for (int i = 0; i < ROUTES; i++) {
    routes[i] = (node){.start = below(1U << 24) << 8, .port = below(48)};
    insert(&tree, &routes[i]);
  }
  uint64_t sum = 0;
  for (int burst = 0; burst < passes * 4000; burst++) {
    uint32_t network = below(1U << 24) << 8;
    for (uint32_t packets = 200 + below(shape ? 400 : 600); packets > 0; packets--)
      sum = sum * 3 + port_for(tree, network + below(256));
  }
  return sum;
}
