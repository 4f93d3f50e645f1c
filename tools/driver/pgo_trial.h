/* Decides whether a candidate build is faster than the best one so far, and does the same. Signals
 * must be held throughout. */
#ifndef INSTR_DRIVER_PGO_TRIAL_H
#define INSTR_DRIVER_PGO_TRIAL_H

#include "driver/pgo_programs.h"

typedef enum {
  UNDECIDED, /* Nothing has gone wrong so far. */
  /* These are about the candidate. */
  FASTER,
  NO_GAIN,
  UNCONFIRMED,
  SAME_PROGRAMS,
  BUILD_FAILS,
  OTHER_STATUS,
  OTHER_OUTPUT,
  HANGS,
  /* These end the tuning. */
  OUT_OF_TIME, /* Or interrupted. */
  OUTPUT_VARIES,
  NO_PROGRAMS,
  BROKEN /* An error has been printed. */
} verdict;

typedef struct {
  const char *option; /* The one that gave the command. */
  const char *command;
  double deadline; /* By seconds_now(). */
  void (*show_step)(void *context, const char *step);
  void *context;

  /* The rest starts zeroed. */
  path_list programs;
  saved_build best;
  uint64_t output; /* The hashes of what the best build prints. */
  uint64_t errors;
  bool errors_vary;
  double run_seconds; /* How long its runs take of late, with the work around them. */
} trials;

/* Takes the build that is in place for the best, and learns what it does. UNDECIDED is success. */
verdict begin_trials(trials *state, const project_builder *builder);

/* The time that it takes to accept a candidate, at the least. */
double shortest_trial(const trials *state);

/* Tries the build that is in place, which becomes the best if it is FASTER. `seconds` is its fair
 * share of the time. *ratio gets its time over the best one's, if it was timed. */
verdict try_candidate(trials *state, double seconds, double *ratio);

void free_trials(trials *state);

#endif
