#include "driver/pgo_time.h"

#include "driver/pgo_aside.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const run_setup quietly = {.is_quiet = true};

/* A normal variable lies within this many standard deviations with this probability. */
static const double deviations = 1.96;
static const double confidence = 0.95;

static bool time_run(speed_test *test, size_t pair, build_side side) {
  run_result result = run_in_shell(test->command, quietly);
  record_time(&test->pairs, pair, side, result.took);
  return check_run("--time", result);
}

static bool time_in_a_row(speed_test *test, build_side side) {
  for (size_t i = 0; i < test->repeat; i++)
    if (!time_run(test, i, side))
      return false;
  return true;
}

bool time_plain_build(speed_test *test, const project_builder *builder) {
  free_speed_test(test);
  if (!check_run("--time", run_and_find_programs(builder, test->command, quietly, &test->programs)))
    return false;
  if (!test->programs.count) {
    puts("== The builds cannot take turns, as the command runs no program that --build left in the "
         "project; keep the machine otherwise idle");
    return time_in_a_row(test, OLD_BUILD);
  }
  puts("== Its programs are saved, to take turns with the optimised ones");
  return save_build(&test->programs, &test->plain);
}

static bool take_turns(speed_test *test, const saved_build *optimised) {
  for (size_t run = 0; run < BUILD_COUNT * test->repeat; run++) {
    build_side side = whose_turn(run);
    if (is_asked_to_end() || !place_build(side == OLD_BUILD ? &test->plain : optimised) ||
        !time_run(test, run / BUILD_COUNT, side))
      return false;
  }
  return true;
}

bool time_optimised_build(speed_test *test) {
  if (!test->programs.count)
    return time_in_a_row(test, NEW_BUILD);
  saved_build optimised = {0};
  path_list moved = {0};
  path_list restored = {0};
  hold_signals(true);
  /* The files themselves come back, with what a copy lacks, such as hard links and capabilities. */
  bool is_timed = save_build(&test->programs, &optimised) && set_aside(&test->programs, &moved) &&
                  take_turns(test, &optimised);
  for (size_t i = 0; i < moved.count; i++)
    unlink(moved.paths[i]);
  is_timed &= put_back(&moved, &restored);
  hold_signals(false);
  free_paths(&restored);
  free_paths(&moved);
  free_saved_build(&optimised);
  return is_timed;
}

static void print_by_clock(const pair_list *pairs, const char *label, clock_kind clock) {
  estimate ratio = time_ratio(pairs, clock, deviations);
  printf("%s: %.2f times (%.3f s without feedback, %.3f s with)", label, 1 / ratio.middle,
         median_time(pairs, clock, OLD_BUILD), median_time(pairs, clock, NEW_BUILD));
  double reached = fmin(confidence, 1 - pow(2, 1 - (double)pairs->count));
  if (reached > 0)
    printf("; %.0f%% interval %.2f to %.2f", 100 * reached, 1 / ratio.high, 1 / ratio.low);
  putchar('\n');
}

void print_speed_up(const speed_test *test) {
  print_by_clock(&test->pairs, "Speed-up", WALL_CLOCK);
  print_by_clock(&test->pairs, "In CPU time", CPU_CLOCK);
}

void free_speed_test(speed_test *test) {
  free_saved_build(&test->plain);
  free_paths(&test->programs);
  free(test->pairs.items);
  test->pairs = (pair_list){0};
}
