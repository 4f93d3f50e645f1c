/* Shares, and estimates that a few disturbed measurements do not move. */
#ifndef INSTR_SUPPORT_STATISTICS_H
#define INSTR_SUPPORT_STATISTICS_H

#include <stddef.h>
#include <stdint.h>

static inline double share_of(uint64_t part, uint64_t whole) {
  return whole ? (double)part / (double)whole : 0;
}

static inline double percent(uint64_t part, uint64_t whole) {
  return 100 * share_of(part, whole);
}

typedef struct {
  double low;
  double middle;
  double high;
} estimate;

/* Sorts the values, of which there is at least one. */
double median_of(double *values, size_t count);

/* The Hodges-Lehmann estimate of the centre of at least one value, and the confidence interval of
 * Wilcoxon's signed-rank test. That assumes only that errors are independent and symmetric. Each
 * end is wrong as often as a normal variable exceeds `deviations`. If there are too few values for
 * that, the ends are the least and the greatest, and each is wrong once in 2^count times. */
estimate estimate_centre(const double *values, size_t count, double deviations);

#endif
