// The intervals of `instr pgo` miss no more often than they claim, even if some runs are disturbed.
// RUN: %clang -O2 -I%S/../../tools %s %S/../../tools/support/statistics.c -lm -o %t && %t
#include "../../tools/support/memory.h"
#include "../../tools/support/statistics.h"

#include <assert.h>
#include <stdlib.h>

enum { EXPERIMENTS = 20000, MOST_PAIRS = 14 };

void *allocate(size_t count, size_t size) {
  return calloc(count, size);
}

// The logarithm of a run's time: within 2%, but every tenth run takes much longer.
static double noise(void) {
  return 0.02 * drand48() + (drand48() < 0.1 ? drand48() : 0);
}

static double share_that_seem_faster(double change, size_t pairs, double deviations) {
  int found = 0;
  for (int i = 0; i < EXPERIMENTS; i++) {
    double values[MOST_PAIRS];
    for (size_t pair = 0; pair < pairs; pair++) {
      double first = noise();
      values[pair] = change + first - noise();
    }
    found += estimate_centre(values, pairs, deviations).high < 0;
  }
  return (double)found / EXPERIMENTS;
}

int main(void) {
  // With eight values, the tables of the signed-rank test leave out three averages at each end.
  estimate known = estimate_centre((double[]){0, 2, 4, 8, 16, 32, 64, 128}, 8, 1.96);
  assert(known.low == 2 && known.high == 72);
  assert(share_that_seem_faster(0, 8, 1.96) < 0.025);
  assert(share_that_seem_faster(0, 14, 3.09) < 0.001);
  assert(share_that_seem_faster(-0.03, 14, 1.96) > 0.5);
}
