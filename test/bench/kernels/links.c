/* Sums a long list whose records differ in size, and lie in the order in which they were made. */
#include "kernel.h"

enum { RECORDS = 600000 };

typedef struct record {
  struct record *next;
  uint64_t amount;
} record;

static uint64_t kernel(int passes, int shape) {
  record *first = NULL;
  for (int i = 0; i < RECORDS; i++) {
    record *made = malloc(sizeof(record) + below(shape ? 200 : 150));
    require(made, "out of memory");
    *made = (record){first, below(1000)};
    first = made;
  }
  uint64_t sum = 0;
  for (int pass = 0; pass < passes * 4; pass++)
    for (const record *at = first; at; at = at->next)
      sum = sum * 3 + at->amount;
  for (record *next; first; first = next) {
    next = first->next;
    free(first);
  }
  return sum;
}
