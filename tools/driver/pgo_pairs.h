/* The times of two builds, from runs that took turns. A machine's speed drifts, but little within a
 * pair of runs, so the builds are compared by the ratio in each pair. */
#ifndef INSTR_DRIVER_PGO_PAIRS_H
#define INSTR_DRIVER_PGO_PAIRS_H

#include "driver/pgo_shell.h"
#include "support/statistics.h"

typedef enum { OLD_BUILD, NEW_BUILD, BUILD_COUNT } build_side;

typedef struct {
  timing of[BUILD_COUNT];
} timed_pair;

/* It starts zeroed, and the caller frees `items`. */
typedef struct {
  timed_pair *items;
  size_t count;
} pair_list;

/* Which build has the run with this number, counting from 0. */
build_side whose_turn(size_t run);

/* Sets the time of one build in the pair with this number, which may be the next new one. */
void record_time(pair_list *pairs, size_t pair, build_side side, timing took);

/* These need at least one pair. The ratio is the new build's time over the old one's, and
 * `deviations` is as for estimate_centre(). */
estimate time_ratio(const pair_list *pairs, clock_kind clock, double deviations);
double median_time(const pair_list *pairs, clock_kind clock, build_side side);

#endif
