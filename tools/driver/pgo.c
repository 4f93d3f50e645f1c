#include "driver/applied.h"
#include "driver/cc_log.h"
#include "driver/choices_file.h"
#include "driver/object_files.h"
#include "driver/pgo_build.h"
#include "driver/pgo_report.h"
#include "driver/pgo_time.h"
#include "driver/pgo_tune.h"
#include "support/command.h"
#include "support/memory.h"
#include "support/messages.h"
#include "support/text.h"
#include "support/tuning_files.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const command pgo_command;

enum { DEFAULT_REPEAT = 8, DEFAULT_BUDGET_SECONDS = 300, STEPS = 3, TIMING_STEPS = 3 };

typedef struct {
  const char *build;
  const char *train;
  const char *time;
  const char *clean;
  const char *folder;
  const char *clang;
  path_list prebuilt;
  link_options link;
  bool tunes;
  uint64_t budget; /* In seconds, or 0 if none is given. */
  uint64_t repeat;
  double min_percent;
} request;

typedef struct {
  const request *wanted;
  work_folder work;
  project_builder builder;
  speed_test speed;
  choice_set choices; /* Those that were saved before this cycle. */
  int step;
} cycle;

static void announce(cycle *state, const char *action, const char *line) {
  int steps = STEPS + (state->wanted->time ? TIMING_STEPS : 0) + state->wanted->tunes;
  printf("== [%d/%d] %s: ", ++state->step, steps, action);
  print_text(stdout, line);
  putchar('\n');
}

static bool build(cycle *state, const char *action, const char *option, const char *value) {
  announce(state, action, state->wanted->build);
  return build_project(&state->builder, option, value);
}

static bool time_without_feedback(cycle *state) {
  announce(state, "Timing without feedback", state->wanted->time);
  return time_plain_build(&state->speed, &state->builder);
}

static bool time_with_feedback(cycle *state) {
  announce(state, "Timing with feedback", state->wanted->time);
  return time_optimised_build(&state->speed);
}

static bool tune_build(cycle *state) {
  const request *wanted = state->wanted;
  tuning_request tuning = {.option = wanted->time ? "--time" : "--train",
                           .command = wanted->time ? wanted->time : wanted->train,
                           .budget =
                               wanted->budget ? (double)wanted->budget : DEFAULT_BUDGET_SECONDS,
                           .saved = state->choices};
  char *action = formatted("Tuning for at most %.0f s", tuning.budget);
  announce(state, action, tuning.command);
  free(action);
  return tune(&state->builder, &tuning);
}

/* This comes first, so that a mistake in the file costs no build. */
static bool read_saved_choices(cycle *state) {
  path_list files = {0};
  find_tuning_files(state->work.feedback, &files);
  bool is_read = read_choice_files(&files, &state->choices);
  free_paths(&files);
  if (state->choices) {
    char *list = list_choices(state->choices);
    printf("== Using the saved choices %s: ", list);
    print_text(stdout, state->work.tuning);
    putchar('\n');
    free(list);
  }
  return is_read;
}

/* Takes the steps up to the end of training. If it leaves `replaced_leftovers` set, then the plain
 * timing or the training ran code from another build, and the steps must be taken again. */
static bool build_and_train(cycle *state) {
  project_builder *builder = &state->builder;
  bool timed = state->wanted->time != NULL;
  state->step = 0;
  builder->replaced_leftovers = false;
  if (timed &&
      !(build(state, "Building without feedback", "--plain", NULL) && time_without_feedback(state)))
    return false;
  if (!build(state, "Building for training", "--create", state->work.training) ||
      !replace_linked_leftovers(builder))
    return false;
  if (timed && builder->replaced_leftovers)
    return true;
  builder->replaced_leftovers = false;
  announce(state, "Training", state->wanted->train);
  /* What ran during the build, such as a code generator, is no part of the training. */
  return clear_training(&state->work) && train_and_replace_leftovers(builder, state->wanted->train);
}

static void warn_of_unmeasured_files(const path_list *files) {
  fflush(stdout);
  for (size_t i = 0; i < files->count; i++) {
    char *message =
        formatted("%s: holds code that this build did not compile, which gets no "
                  "feedback and is not counted above; --prebuilt says that this is meant",
                  files->paths[i]);
    print_warning(message);
    free(message);
  }
}

static int say_what_applied(const cycle *state) {
  fputs("== The feedback is in ", stdout);
  print_text(stdout, state->work.feedback);
  putchar('\n');
  build_log log;
  int status = EXIT_FAILURE;
  if (read_log(state->work.log, &log)) {
    applied_request report = {.feedback = state->work.feedback,
                              .build = (char **)allocate(log.outputs.count, sizeof(char *)),
                              .min_percent = state->wanted->min_percent};
    /* The build may have deleted its intermediate files. */
    for (size_t i = 0; i < log.outputs.count; i++)
      if (is_compiled_file(log.outputs.paths[i]))
        report.build[report.build_count++] = log.outputs.paths[i];
    for (size_t i = 0; i < log.link_notes.count; i++) {
      fputs("== ", stdout);
      print_text(stdout, log.link_notes.paths[i]);
      putchar('\n');
    }
    status = report_applied(&report);
    free((void *)report.build);
  }
  free_log(&log);
  warn_of_unmeasured_files(&state->builder.unmeasured);
  return status;
}

static int run_cycle(cycle *state) {
  bool timed = state->wanted->time != NULL;
  if (!read_saved_choices(state))
    return EXIT_FAILURE;
  do {
    if (state->builder.replaced_leftovers)
      puts("== Starting again with the new files");
    if (!build_and_train(state))
      return EXIT_FAILURE;
  } while (state->builder.replaced_leftovers);
  if (!state->builder.has_feedback)
    return fail("training left no feedback; --train must run a program that --build made");
  bool is_built = start_saving_remarks(&state->work) &&
                  build(state, "Building with feedback", "--use", state->work.feedback);
  if (!stop_saving_remarks(&state->work) || !is_built ||
      (state->wanted->tunes && !tune_build(state)) || (timed && !time_with_feedback(state)))
    return EXIT_FAILURE;
  int status = say_what_applied(state);
  if (timed)
    print_speed_up(&state->speed);
  finish_with_report(&state->work);
  return status;
}

static bool parse_duration(const char *text, uint64_t *seconds) {
  static const struct {
    const char *name;
    uint64_t seconds;
  } units[] = {{"", 1}, {"s", 1}, {"m", 60}, {"h", 3600}};
  const char *unit = text + strspn(text, "0123456789");
  for (size_t i = 0; i < sizeof units / sizeof *units; i++)
    if (strcmp(unit, units[i].name) == 0)
      return parse_decimal(text, *unit, seconds) && *seconds &&
             !__builtin_mul_overflow(*seconds, units[i].seconds, seconds);
  return false;
}

static int start(const request *wanted) {
  if (!wanted->build || !wanted->train)
    return usage_error(&pgo_command, "both --build and --train are needed", NULL);
  if (!*wanted->folder)
    return usage_error(&pgo_command, "a value must follow", "--work");
  if (wanted->budget && !wanted->tunes)
    return usage_error(&pgo_command, "--budget needs --tune", NULL);
  cycle state = {.wanted = wanted, .speed = {.command = wanted->time, .repeat = wanted->repeat}};
  state.builder = (project_builder){.work = &state.work,
                                    .build_command = wanted->build,
                                    .clean_command = wanted->clean,
                                    .prebuilt = &wanted->prebuilt};
  bool is_open = open_work_folder(wanted->folder, wanted->clang, &state.work);
  state.work.link = wanted->link;
  int status = is_open ? run_cycle(&state) : EXIT_FAILURE;
  free_speed_test(&state.speed);
  free_builder(&state.builder);
  free_work_folder(&state.work);
  return status;
}

static int parse_and_start(int argc, char **argv, request *wanted) {
  static const struct option options[] = {{"build", required_argument, NULL, 'b'},
                                          {"train", required_argument, NULL, 't'},
                                          {"time", required_argument, NULL, 'T'},
                                          {"clean", required_argument, NULL, 'c'},
                                          {"work", required_argument, NULL, 'w'},
                                          {"clang", required_argument, NULL, 'C'},
                                          {"repeat", required_argument, NULL, 'r'},
                                          {"min", required_argument, NULL, 'm'},
                                          {"prebuilt", required_argument, NULL, 'p'},
                                          {"no-lto", no_argument, NULL, 'n'},
                                          {"tune", no_argument, NULL, 'u'},
                                          {"budget", required_argument, NULL, 'B'},
                                          {"allocator", required_argument, NULL, 'a'},
                                          {"no-huge-pages", no_argument, NULL, 'H'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
  for (int code; (code = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
    switch (code) {
    case 'b':
      wanted->build = optarg;
      break;
    case 't':
      wanted->train = optarg;
      break;
    case 'T':
      wanted->time = optarg;
      break;
    case 'c':
      wanted->clean = optarg;
      break;
    case 'w':
      wanted->folder = optarg;
      break;
    case 'C':
      wanted->clang = optarg;
      break;
    case 'p':
      append_path(&wanted->prebuilt, optarg);
      break;
    case 'n':
      wanted->link.no_lto = true;
      break;
    case 'H':
      wanted->link.no_huge_pages = true;
      break;
    case 'a':
      wanted->link.allocator = optarg;
      if (!is_allocator_name(optarg))
        return usage_error(&pgo_command, BAD_ALLOCATOR, optarg);
      break;
    case 'u':
      wanted->tunes = true;
      break;
    case 'B':
      if (!parse_duration(optarg, &wanted->budget))
        return usage_error(&pgo_command, "--budget takes a time such as 90s, 10m or 2h, not",
                           optarg);
      break;
    case 'r':
      if (!parse_decimal(optarg, '\0', &wanted->repeat) || !wanted->repeat)
        return usage_error(&pgo_command, "--repeat takes a number above 0, not", optarg);
      break;
    case 'm':
      if (!parse_percent(optarg, &wanted->min_percent))
        return usage_error(&pgo_command, "--min takes a number from 0 to 100, not", optarg);
      break;
    default:
      return code == 'h' ? show_help(&pgo_command) : option_error(&pgo_command, code, argv);
    }
  }
  if (optind < argc)
    return usage_error(&pgo_command, "quote each command as one word; unexpected", argv[optind]);
  return start(wanted);
}

static int run(int argc, char **argv) {
  request wanted = {.folder = "instr-pgo", .repeat = DEFAULT_REPEAT};
  int status = parse_and_start(argc, argv, &wanted);
  free_paths(&wanted.prebuilt);
  return status;
}

static const command pgo_command = {
    .name = "pgo",
    .summary = "Build, train and rebuild a project with feedback",
    .arguments = "--build CMD --train CMD [--time CMD] [--tune] [OPTION...]",
    .help = "Builds an unmodified project for training, trains it, builds it again with the\n"
            "feedback, and says what applied. Each CMD runs in the shell, with CC, CXX and PATH\n"
            "leading to 'instr cc'. Each build makes again what the last one made, and also the\n"
            "objects, libraries and programs that another compiler left.\n\n"
            "  --build CMD      Configures and builds the project\n"
            "  --train CMD      Runs it on typical work\n"
            "  --time CMD       Is timed on a plain build and on the last, to give the speed-up\n"
            "  --tune           Try other ways to build, on --time or else on --train, and save\n"
            "                   those that measure faster beside the feedback, for later builds\n"
            "  --budget TIME    The most that tuning may take, such as 90s or 2h (default: 5m)\n"
            "  --clean CMD      Runs before each build; needed if the project is already built\n"
            "  --prebuilt PATH  A file, folder or pattern to use as it is, without feedback\n"
            "  --no-lto         Optimise one file at a time\n"
            "  --allocator=NAME\n"
            "                   system, mimalloc, or auto (mimalloc if allocation is hot)\n"
            "  --no-huge-pages  Keep the program off huge pages\n"
            "  --repeat N       Time each build N times for the speed-up (default: 8)\n"
            "  --min PERCENT    Exit with 1 if less than this of the feedback applied\n"
            "  --work DIR       Keep the feedback and the compilers here (default: instr-pgo)\n"
            "  --clang PROGRAM  Use this Clang\n"
            "  -h, --help       Show this help\n",
    .run = run};
REGISTER_COMMAND(pgo_command)
