/* Arithmetic on counts. */
#ifndef FB_SUPPORT_COUNT_H
#define FB_SUPPORT_COUNT_H

#include <stdint.h>

/* Saturates, because a wrapped count would make the hottest edge look cold. */
static inline uint64_t fb_add_counts(uint64_t left, uint64_t right) {
  uint64_t sum = 0;
  return __builtin_add_overflow(left, right, &sum) ? UINT64_MAX : sum;
}

static inline uint64_t fb_scale_count(uint64_t count, uint64_t weight) {
  uint64_t product = 0;
  return __builtin_mul_overflow(count, weight, &product) ? UINT64_MAX : product;
}

/* Interprets a wrapping sum as a signed number, and returns it, or 0 if it is negative. */
static inline uint64_t fb_clamp(uint64_t sum) {
  return sum > INT64_MAX ? 0 : sum;
}

static inline int fb_compare_numbers(uint64_t left, uint64_t right) {
  return (left > right) - (left < right);
}

/* Returns the earlier of two first-run stamps. A stamp of 0 means unknown. */
static inline uint64_t fb_earlier_stamp(uint64_t left, uint64_t right) {
  return left - 1 < right - 1 ? left : right;
}

#endif
