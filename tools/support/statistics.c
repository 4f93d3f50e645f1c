#include "support/statistics.h"

#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

static int by_size(const void *left, const void *right) {
  double first = *(const double *)left;
  double second = *(const double *)right;
  return (first > second) - (first < second);
}

double median_of(double *values, size_t count) {
  qsort(values, count, sizeof *values, by_size);
  return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

estimate estimate_centre(const double *values, size_t count, double deviations) {
  size_t total = count * (count + 1) / 2;
  double *averages = allocate(total, sizeof *averages);
  for (size_t i = 0, next = 0; i < count; i++)
    for (size_t j = i; j < count; j++)
      averages[next++] = (values[i] + values[j]) / 2;
  double middle = median_of(averages, total);
  /* The number of averages below the true centre is the signed-rank statistic, which is close to
   * normal. Its tails are thinner, so the interval errs on the wide side. */
  double spread = sqrt((double)total * (double)(2 * count + 1) / 12);
  size_t outside = (size_t)fmax((double)total / 2 - deviations * spread - 1, 0);
  estimate found = {averages[outside], middle, averages[total - 1 - outside]};
  free(averages);
  return found;
}
