#include "driver/pgo_pairs.h"

#include "support/dynamic_array.h"

#include <math.h>

/* In seconds: the unit in which the system reports CPU time. */
static const double shortest_time = 1e-6;

/* This is the Thue-Morse sequence, ABBA BAAB and so on. Each build goes first in half of the pairs,
 * and the order has no period that a disturbance could fall in with. */
build_side whose_turn(size_t run) {
  return __builtin_parityll(run) ? NEW_BUILD : OLD_BUILD;
}

void record_time(pair_list *pairs, size_t pair, build_side side, timing took) {
  if (pair == pairs->count)
    APPENDED(pairs->items, pairs->count) = (timed_pair){0};
  pairs->items[pair].of[side] = took;
}

static double seconds_in(const timed_pair *pair, clock_kind clock, build_side side) {
  return fmax(pair->of[side].seconds[clock], shortest_time);
}

/* For equal builds, a ratio and its inverse are equally likely, so its logarithm is symmetric. */
estimate time_ratio(const pair_list *pairs, clock_kind clock, double deviations) {
  double *logarithms = allocate(pairs->count, sizeof *logarithms);
  for (size_t i = 0; i < pairs->count; i++)
    logarithms[i] = log(seconds_in(&pairs->items[i], clock, NEW_BUILD) /
                        seconds_in(&pairs->items[i], clock, OLD_BUILD));
  estimate found = estimate_centre(logarithms, pairs->count, deviations);
  free(logarithms);
  return (estimate){exp(found.low), exp(found.middle), exp(found.high)};
}

double median_time(const pair_list *pairs, clock_kind clock, build_side side) {
  double *times = allocate(pairs->count, sizeof *times);
  for (size_t i = 0; i < pairs->count; i++)
    times[i] = seconds_in(&pairs->items[i], clock, side);
  double median = median_of(times, pairs->count);
  free(times);
  return median;
}
