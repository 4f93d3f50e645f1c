/* Of many equal builds, some will seem faster. So a first set of runs only picks out a candidate
 * and a clock, and a second set, which had no part in that choice, must confirm
 * it. */
#include "driver/pgo_trial.h"

#include "driver/pgo_pairs.h"
#include "support/command.h"
#include "support/scratch_file.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* In pairs of runs. A confirmation is tested after 14, 28 and 56 of them. */
enum {
  FEWEST_TO_DROP = 3,
  FEWEST_FIRST_PAIRS = 5,
  MOST_FIRST_PAIRS = 20,
  FEWEST_CONFIRMING_PAIRS = 14,
  MOST_CONFIRMING_PAIRS = 56
};

/* As ratios of times. Below the first, a gain is worth keeping; above the second, not worth more
 * runs. */
static const double worth_keeping = 0.99;
static const double hopeless = 0.995;

/* In standard deviations. Chance exceeds these once in 1000 times, and once in 20. */
static const double sure = 3.09;
static const double likely = 1.64;

/* A candidate hangs if it takes this many times as long as the best build, and these seconds. */
static const double hang_factor = 10;
static const double hang_seconds = 5;

/* ---- Single runs ---- */

typedef struct {
  run_result result;
  uint64_t output;
  uint64_t errors;
} observed_run;

static observed_run observe(const trials *state, double deadline) {
  observed_run seen = {.result.status = -1};
  run_setup setup = {deadline, .output = open_scratch_file(), .errors = open_scratch_file()};
  if (setup.output >= 0 && setup.errors >= 0) {
    seen.result = run_in_shell(state->command, setup);
    if (!hash_scratch_file(setup.output, &seen.output) ||
        !hash_scratch_file(setup.errors, &seen.errors))
      seen.result.status = -1;
  }
  if (setup.output >= 0)
    close(setup.output);
  if (setup.errors >= 0)
    close(setup.errors);
  return seen;
}

static bool must_stop(const trials *state) {
  return is_asked_to_end() || seconds_now() >= state->deadline;
}

static verdict judge_best_run(const trials *state, run_result result) {
  if (result.was_stopped || is_asked_to_end())
    return OUT_OF_TIME;
  return check_run(state->option, result) ? UNDECIDED : BROKEN;
}

static verdict run_best(trials *state, timing *took) {
  double start = seconds_now();
  if (!place_build(&state->best))
    return BROKEN;
  observed_run seen = observe(state, state->deadline);
  verdict found = judge_best_run(state, seen.result);
  if (found)
    return found;
  *took = seen.result.took;
  state->run_seconds += (seconds_now() - start - state->run_seconds) / 4;
  state->errors_vary |= seen.errors != state->errors;
  return seen.output == state->output ? UNDECIDED : OUTPUT_VARIES;
}

/* The best build runs again before a failure is blamed on the candidate. */
static verdict judge_candidate_run(trials *state, run_result result) {
  if (result.status == -1)
    return BROKEN;
  if (result.was_stopped)
    return must_stop(state) ? OUT_OF_TIME : HANGS;
  if (result.status == 0)
    return UNDECIDED;
  verdict found = run_best(state, &(timing){0});
  return found ? found : OTHER_STATUS;
}

static observed_run observe_candidate(const trials *state) {
  double patience = hang_factor * state->run_seconds + hang_seconds;
  return observe(state, fmin(state->deadline, seconds_now() + patience));
}

static bool prints_the_same(const trials *state, const observed_run *seen) {
  return seen->output == state->output && (state->errors_vary || seen->errors == state->errors);
}

static verdict run_candidate(trials *state, const saved_build *candidate, timing *took) {
  if (!place_build(candidate))
    return BROKEN;
  observed_run seen = observe_candidate(state);
  *took = seen.result.took;
  verdict found = judge_candidate_run(state, seen.result);
  if (found || prints_the_same(state, &seen))
    return found;
  /* The output may hold something that changes only now and then, such as the time of day. */
  found = run_best(state, &(timing){0});
  return found || prints_the_same(state, &seen) ? found : OTHER_OUTPUT;
}

/* The first run is not compared, since a command such as `make check` may build something. */
verdict begin_trials(trials *state, const project_builder *builder) {
  verdict found = must_stop(state) ? OUT_OF_TIME
                                   : judge_best_run(state, observe(state, state->deadline).result);
  if (found)
    return found;
  double start = seconds_now();
  observed_run seen = observe(state, state->deadline);
  state->run_seconds = seconds_now() - start;
  state->output = seen.output;
  state->errors = seen.errors;
  if ((found = judge_best_run(state, seen.result)))
    return found;
  run_setup setup = {state->deadline, .is_quiet = true, .errors = open_scratch_file()};
  if (setup.errors < 0)
    return BROKEN;
  found = judge_best_run(state,
                         run_and_find_programs(builder, state->command, setup, &state->programs));
  close(setup.errors);
  if (found || !state->programs.count)
    return found ? found : NO_PROGRAMS;
  if (save_build(&state->programs, &state->best))
    return run_best(state, &(timing){0});
  free_saved_build(&state->best);
  return BROKEN;
}

/* ---- Sets of runs ---- */

typedef struct {
  trials *state;
  saved_build candidate;
  pair_list pairs;
  clock_kind clock;
  double ratio;
} trial;

static verdict add_pair(trial *current, const char *action) {
  size_t pair = current->pairs.count;
  char step[64];
  snprintf(step, sizeof step, "%s, pair %zu", action, pair + 1);
  current->state->show_step(current->state->context, step);
  verdict found = UNDECIDED;
  for (size_t run = 0; run < BUILD_COUNT && !found; run++) {
    build_side side = whose_turn(BUILD_COUNT * pair + run);
    timing took = {0};
    found = side == OLD_BUILD ? run_best(current->state, &took)
                              : run_candidate(current->state, &current->candidate, &took);
    record_time(&current->pairs, pair, side, took);
  }
  return found;
}

static double pairs_within(const trials *state, double seconds) {
  return seconds / (BUILD_COUNT * state->run_seconds);
}

/* The steadier clock, unless the other shows a gain that it misses. CPU time misses the work of a
 * server that the command only talks to, for one. */
static clock_kind telling_clock(const pair_list *pairs) {
  estimate wall = time_ratio(pairs, WALL_CLOCK, likely);
  estimate cpu = time_ratio(pairs, CPU_CLOCK, likely);
  bool is_cpu_steadier = cpu.high / cpu.low < wall.high / wall.low;
  return (is_cpu_steadier ? wall.high >= cpu.low : cpu.high < wall.low) ? CPU_CLOCK : WALL_CLOCK;
}

static verdict screen(trial *current, double seconds) {
  double wanted =
      fmax(FEWEST_FIRST_PAIRS, fmin(pairs_within(current->state, seconds), MOST_FIRST_PAIRS));
  while ((double)current->pairs.count < wanted) {
    verdict found = add_pair(current, "timing");
    if (found)
      return found;
    current->clock = telling_clock(&current->pairs);
    estimate chosen = time_ratio(&current->pairs, current->clock, likely);
    current->ratio = chosen.middle;
    if (current->pairs.count >= FEWEST_TO_DROP && chosen.low > worth_keeping)
      break;
  }
  return current->ratio <= worth_keeping ? UNDECIDED : NO_GAIN;
}

static verdict confirm(trial *current) {
  const trials *state = current->state;
  pair_list *pairs = &current->pairs;
  pairs->count = 0;
  for (size_t test_at = FEWEST_CONFIRMING_PAIRS; test_at <= MOST_CONFIRMING_PAIRS;) {
    verdict found = add_pair(current, "confirming");
    if (found)
      return found;
    estimate ratio = time_ratio(pairs, current->clock, sure);
    current->ratio = ratio.middle;
    if (pairs->count >= FEWEST_FIRST_PAIRS && ratio.middle > hopeless)
      break;
    if (pairs->count < test_at)
      continue;
    /* Less CPU time is no gain if the user waits longer. */
    if (ratio.high < 1 && ratio.middle <= worth_keeping &&
        time_ratio(pairs, WALL_CLOCK, likely).low <= 1)
      return FASTER;
    /* A doubtful candidate must leave most of the time to the others. */
    if ((double)test_at > pairs_within(state, (state->deadline - seconds_now()) / 3))
      break;
    test_at *= 2;
  }
  return UNCONFIRMED;
}

double shortest_trial(const trials *state) {
  return (1 + BUILD_COUNT * (FEWEST_FIRST_PAIRS + FEWEST_CONFIRMING_PAIRS)) * state->run_seconds;
}

static verdict hold_trial(trial *current, double seconds) {
  trials *state = current->state;
  state->show_step(state->context, "first run");
  verdict found = judge_candidate_run(state, observe_candidate(state).result);
  if (found)
    return found;
  if (!save_build(&state->programs, &current->candidate))
    return BROKEN;
  if (current->candidate.hash == state->best.hash)
    return SAME_PROGRAMS;
  found = screen(current, seconds / 2);
  return found ? found : confirm(current);
}

verdict try_candidate(trials *state, double seconds, double *ratio) {
  trial current = {.state = state};
  verdict found = hold_trial(&current, seconds);
  *ratio = current.ratio;
  if (found == FASTER) {
    free_saved_build(&state->best);
    state->best = current.candidate;
  } else {
    free_saved_build(&current.candidate);
  }
  free(current.pairs.items);
  return found;
}

void free_trials(trials *state) {
  free_saved_build(&state->best);
  free_paths(&state->programs);
}
