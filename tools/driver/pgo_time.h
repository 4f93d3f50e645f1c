/* Measures the speed-up for `instr pgo --time`. Each function prints why it failed. */
#ifndef INSTR_DRIVER_PGO_TIME_H
#define INSTR_DRIVER_PGO_TIME_H

#include "driver/pgo_pairs.h"
#include "driver/pgo_programs.h"

typedef struct {
  const char *command;
  size_t repeat;

  /* The rest starts zeroed. */
  path_list
      programs; /* Those that the command runs. If there are none, builds do not take turns. */
  saved_build plain;
  pair_list pairs;
} speed_test;

/* Follows the plain build. It saves that build's programs for later if it can, and else times them
 * at once. */
bool time_plain_build(speed_test *test, const project_builder *builder);

/* Follows the optimised build, and leaves it as it was. */
bool time_optimised_build(speed_test *test);

void print_speed_up(const speed_test *test);
void free_speed_test(speed_test *test);

#endif
