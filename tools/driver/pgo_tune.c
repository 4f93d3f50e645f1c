#include "driver/pgo_tune.h"

#include "driver/choices_file.h"
#include "driver/pgo_report.h"
#include "driver/pgo_trial.h"
#include "support/command.h"
#include "support/file.h"
#include "support/messages.h"
#include "support/text.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* The time that is kept for the final build: the slowest build so far times this, and these
 * seconds, which also cover stopping a candidate. */
static const double reserve_factor = 2;
static const double reserve_seconds = 1;

enum { STATUS_WIDTH = 79 };

typedef struct {
  const tuning_request *wanted;
  project_builder *builder;
  trials judge;
  int log;
  double end; /* Of the budget, by seconds_now(). */
  double slowest_build;
  double build_seconds; /* Of the latest whole build, and the latest link. */
  double link_seconds;
  choice_set best;
  choice_set built; /* What the objects in the project were compiled for. */
  bool has_whole_build;
  bool cannot_relink;
  size_t tried;
  char label[STATUS_WIDTH]; /* Of the candidate. */
} tuning;

/* ---- Progress ---- */

/* A terminal gets a line that each step overwrites. A log gets only the verdicts. */
static void show_step(void *context, const char *step) {
  const tuning *state = context;
  if (!isatty(STDOUT_FILENO))
    return;
  char *text =
      formatted("%s: %s; %.0f s left", state->label, step, fmax(state->end - seconds_now(), 0));
  printf("\r%-*.*s\r", STATUS_WIDTH, STATUS_WIDTH, text);
  fflush(stdout);
  free(text);
}

static void clear_step(void) {
  if (isatty(STDOUT_FILENO))
    printf("\r%*s\r", STATUS_WIDTH, "");
  fflush(stdout);
}

static void print_verdict(const tuning *state, verdict found, double ratio) {
  static const char *const texts[] = {[FASTER] = "kept",
                                      [NO_GAIN] = "no gain",
                                      [UNCONFIRMED] = "no gain that fresh runs confirm",
                                      [SAME_PROGRAMS] = "changes nothing",
                                      [BUILD_FAILS] = "refused, as the build fails",
                                      [OTHER_STATUS] = "refused, as the exit status differs",
                                      [OTHER_OUTPUT] = "refused, as the output differs",
                                      [HANGS] = "refused, as it runs far too long"};
  clear_step();
  printf("%s: %s", state->label, found < OUT_OF_TIME ? texts[found] : "not finished");
  if (found <= UNCONFIRMED)
    printf(" (time %+.1f%%)", 100 * (ratio - 1));
  printf("; %.0f s left\n", fmax(state->end - seconds_now(), 0));
  fflush(stdout);
}

static void warn_about(const tuning *state, const char *before, const char *after) {
  clear_step();
  char *message = formatted("%s the %s command %s", before, state->wanted->option, after);
  print_warning(message);
  free(message);
}

static void say_what_is_compared(const tuning *state) {
  clear_step();
  if (state->judge.errors_vary)
    puts("== Its standard error differs between runs of one build, and is not compared");
  if (!state->judge.output && (!state->judge.errors || state->judge.errors_vary))
    puts("== It prints nothing to compare, so only its exit status can refuse a candidate");
}

static void say_why_it_ended(const tuning *state, verdict ending) {
  clear_step();
  if (is_asked_to_end())
    puts("== Interrupted");
  else if (ending == OUTPUT_VARIES)
    warn_about(state, "tuning stopped, as the output of",
               "differs between runs of one build, which would hide a wrong candidate; filter out "
               "what varies, or end the command with >/dev/null");
  else if (ending == NO_PROGRAMS)
    warn_about(state, "nothing was tuned, as",
               "runs no program that --build left in the project; run the program where it is "
               "built, and not an installed copy");
  else if (ending == OUT_OF_TIME && !state->tried)
    print_warning(
        "nothing was tuned, as the budget is too short for one candidate; raise --budget");
  if (ending != OUT_OF_TIME || is_asked_to_end() || !state->judge.run_seconds)
    return;
  printf("== The budget leaves %zu choices untried; each takes about %.0f s\n",
         count_choices() - state->tried,
         ceil(state->build_seconds + shortest_trial(&state->judge)));
}

/* ---- Building ---- */

static void note_build_time(tuning *state, double seconds) {
  state->build_seconds = seconds;
  state->slowest_build = fmax(state->slowest_build, seconds);
  state->judge.deadline = state->end - reserve_factor * state->slowest_build - reserve_seconds;
}

static bool can_relink(const tuning *state, choice_set set) {
  return state->has_whole_build && !state->cannot_relink && differ_only_in_link(state->built, set);
}

static bool relink_or_build(tuning *state, bool may_relink) {
  project_builder *builder = state->builder;
  double start = seconds_now();
  if (may_relink && relink_project(builder, "--use", builder->work->feedback)) {
    state->link_seconds = seconds_now() - start;
    return true;
  }
  if (may_relink && (is_asked_to_end() || seconds_now() >= builder->deadline))
    return false;
  state->has_whole_build = build_project(builder, "--use", builder->work->feedback);
  if (state->has_whole_build) {
    state->cannot_relink |= may_relink;
    note_build_time(state, builder->seconds);
  }
  return state->has_whole_build;
}

/* All that the build prints goes to the log. Unlike a pipe, that is still there after an
 * interrupt. */
static bool build_into_log(tuning *state, double deadline, bool may_relink) {
  show_step(state, may_relink ? "linking" : "building");
  fflush(stdout);
  int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  int errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
  dup2(state->log, STDOUT_FILENO);
  dup2(state->log, STDERR_FILENO);
  printf("== %s\n", state->label);
  state->builder->deadline = deadline;
  bool is_built = relink_or_build(state, may_relink);
  state->builder->deadline = 0;
  fflush(stdout);
  dup2(output, STDOUT_FILENO);
  dup2(errors, STDERR_FILENO);
  close(output);
  close(errors);
  return is_built;
}

/* ---- Searching ---- */

static verdict build_and_try(tuning *state, choice_set set, double *ratio) {
  work_folder *work = state->builder->work;
  trials *judge = &state->judge;
  char *list = list_choices(set);
  work->choices = list;
  bool is_built = build_into_log(state, judge->deadline, can_relink(state, set));
  state->built = set;
  double left = judge->deadline - seconds_now();
  verdict found = left <= 0 || is_asked_to_end() ? OUT_OF_TIME : BUILD_FAILS;
  if (is_built && found != OUT_OF_TIME)
    found = try_candidate(judge, left / (double)(count_choices() - state->tried), ratio);
  work->choices = NULL;
  free(list);
  return !is_built || place_build(&judge->best) ? found : BROKEN;
}

static verdict try_choice(tuning *state, size_t number) {
  choice_set set = toggle_choice(state->best, number);
  double building = can_relink(state, set) ? state->link_seconds : state->build_seconds;
  if (is_asked_to_end() ||
      seconds_now() + building + shortest_trial(&state->judge) > state->judge.deadline)
    return OUT_OF_TIME;
  choice tried = choice_at(number);
  snprintf(state->label, sizeof state->label, "   %2zu/%zu %s = %s", number + 1, count_choices(),
           tried.name, has_choice(set, number) ? tried.value : "default");
  double ratio = 1;
  verdict found = build_and_try(state, set, &ratio);
  print_verdict(state, found, ratio);
  if (found == FASTER)
    state->best = set;
  return found;
}

/* Returns UNDECIDED if it tried every choice. */
static verdict search(tuning *state) {
  show_step(state, "first runs");
  verdict found = begin_trials(&state->judge, state->builder);
  if (found)
    return found;
  say_what_is_compared(state);
  for (; state->tried < count_choices(); state->tried++)
    if ((found = try_choice(state, state->tried)) >= OUT_OF_TIME)
      return found;
  return UNDECIDED;
}

/* It is a whole build, so that the project's own records of what depends on what are right too. */
static bool make_final_build(tuning *state, bool was_interrupted) {
  printf("== Making the final build%s\n", was_interrupted ? "; interrupt again to give up" : "");
  snprintf(state->label, sizeof state->label, "   final build");
  bool is_built =
      start_saving_remarks(state->builder->work) && build_into_log(state, INFINITY, false);
  is_built &= stop_saving_remarks(state->builder->work);
  clear_step();
  if (is_built)
    return true;
  place_build(&state->judge.best);
  return fail_because(state->builder->work->tuning_log,
                      "the final build did not finish, as this log shows. The programs that were "
                      "timed are those of the best build, but other files may be a candidate's");
}

static void print_summary(const tuning *state) {
  char *list = list_choices(state->best);
  printf("== Tuning tried %zu of %zu choices in %.0f s, and chose %s: ", state->tried,
         count_choices(), seconds_now() - state->end + state->wanted->budget,
         state->best ? list : "the defaults");
  print_text(stdout, state->builder->work->tuning);
  putchar('\n');
  free(list);
}

bool tune(project_builder *builder, const tuning_request *wanted) {
  const work_folder *work = builder->work;
  tuning state = {
      .wanted = wanted,
      .builder = builder,
      .judge = {wanted->option, wanted->command, .show_step = show_step, .context = &state},
      .log =
          open(work->tuning_log, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, FB_FILE_MODE),
      .end = seconds_now() + wanted->budget,
      .best = wanted->saved,
      .built = wanted->saved,
      .has_whole_build = true,
      .label = "   the build so far"};
  if (state.log < 0)
    return fail_on(work->tuning_log);
  note_build_time(&state, builder->seconds);
  hold_signals(true);
  verdict ending = search(&state);
  say_why_it_ended(&state, ending);
  int interruption = take_ending_signal();
  bool is_saved = !state.tried || update_choice_file(work->tuning, wanted->saved, state.best);
  bool is_built = !state.judge.best.programs || make_final_build(&state, interruption);
  if (state.tried && is_saved)
    print_summary(&state);
  free_trials(&state.judge);
  close(state.log);
  if (interruption)
    raise(interruption);
  hold_signals(false);
  return is_saved && is_built && ending != BROKEN;
}
