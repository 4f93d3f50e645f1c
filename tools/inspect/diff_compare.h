/* Compares two profiles, A and B. Each is treated as a distribution, in which every function entry
 * and every outcome of a decision has a share of the profile's total. Unlike the counts of blocks,
 * these do not depend on the -O level. */
#ifndef INSTR_INSPECT_DIFF_COMPARE_H
#define INSTR_INSPECT_DIFF_COMPARE_H

#include "analysis/function_list.h"

enum { SIDES = 2 }; /* A is 0, and B is 1. */

typedef struct {
  const fb_function *function[SIDES]; /* One may be NULL. */
  double share[SIDES];
  double difference; /* Its part of 1 - overlap. */
} function_difference;

static inline const fb_function *either_function(const function_difference *pair) {
  return pair->function[0] ? pair->function[0] : pair->function[1];
}

/* A decision that ran on both sides. */
typedef struct {
  const fb_function *function; /* These two are A's. */
  const fb_record *site;
  uint32_t kind;
  uint64_t total[SIDES];
  /* The outcome whose frequency differs most. `record` is A's, unless only B has that outcome. */
  const fb_record *record;
  uint32_t outcome;
  uint64_t count[SIDES];
  double distance; /* The part of its executions that would have to go another way. */
  double weight;   /* The distance, times its mean share of the two profiles. */
} branch_difference;

typedef struct {
  double total[SIDES];
  double overlap;       /* From 0 to 1. */
  double unique[SIDES]; /* The share of a side's counts where the other counted nothing. */
  size_t changed_count; /* Of functions whose code differs between the sides. */
  /* Largest first, and only those that differ. The caller frees them. */
  function_difference *functions;
  size_t function_count;
  branch_difference *branches;
  size_t branch_count;
} comparison;

/* Each list is in its profile's order. If either total is 0, nothing else is filled in. */
comparison compare_profiles(const function_list lists[SIDES]);

#endif
