/* Pays interest along a list of large records, which lie in memory in the order of their making. */
#include "kernel.h"

typedef struct account {
  struct account *next;
  uint64_t balance;
  char history[1008];
} account;

static uint64_t kernel(int passes, int shape) {
  size_t count = shape ? 100000 : 70000;
  account *accounts = (account *)allocate(count * sizeof *accounts);
  for (size_t i = 0; i < count; i++) {
    accounts[i].next = i + 1 < count ? &accounts[i + 1] : NULL;
    accounts[i].balance = below(1000000);
  }
  uint64_t total = 0;
  for (int day = 0; day < passes * 8; day++)
    for (account *a = accounts; a; a = a->next) {
      a->balance += a->balance >> 12;
      total += a->balance;
    }
  free(accounts);
  return total;
}
