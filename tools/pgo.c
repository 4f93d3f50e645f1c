#include "applied.h"
#include "applied_scan.h"
#include "cc_log.h"
#include "command.h"
#include "pgo_work.h"
#include "text.h"

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const command pgo_command;

enum { DEFAULT_REPEAT = 5, STEPS = 3, TIMING_STEPS = 3 };

typedef struct {
  const char *build;
  const char *train;
  const char *time;
  const char *clean;
  const char *folder;
  const char *clang;
  long repeat;
  double min_percent;
} request;

typedef struct {
  const request *wanted;
  work_folder work;
  int step;
} cycle;

typedef struct {
  double wall;
  double cpu; /* Other work on the machine disturbs this less. */
} timing;

static double cpu_of_children(void) {
  struct rusage usage;
  getrusage(RUSAGE_CHILDREN, &usage);
  return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void announce(cycle *state, const char *action, const char *line) {
  printf("== [%d/%d] %s: ", ++state->step, STEPS + (state->wanted->time ? TIMING_STEPS : 0),
         action);
  print_text(stdout, line);
  putchar('\n');
}

static _Noreturn void become_shell(const char *line, bool quiet) {
  signal(SIGPIPE, SIG_DFL);
  signal(SIGXFSZ, SIG_DFL);
  int null = quiet ? open("/dev/null", O_RDWR | O_CLOEXEC) : -1;
  if (null >= 0) {
    dup2(null, STDIN_FILENO);
    dup2(null, STDOUT_FILENO);
  }
  execl("/bin/sh", "sh", "-c", line, NULL);
  fail_on("/bin/sh");
  _exit(EXIT_FAILURE);
}

/* `option` is how the user knows the command. */
static bool run_shell(const char *option, const char *line, bool quiet) {
  fflush(stdout);
  pid_t child = fork();
  if (child == 0)
    become_shell(line, quiet);
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0)
    return fail_on(option);
  if (status == 0)
    return true;
  char message[96];
  snprintf(message, sizeof message, "the %s command %s %d", option,
           WIFEXITED(status) ? "failed with exit code" : "was ended by signal",
           WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
  fail(message);
  return false;
}

static bool check_build(const build_log *log, double seconds) {
  if (!log->compiled) {
    fail("the --build command compiled nothing through $CC or $CXX; if the project was already "
         "built or configured, undo that, or give a command that does with --clean");
    return false;
  }
  printf("== %zu compilation%s in %.1f s\n", log->compiled, log->compiled == 1 ? "" : "s", seconds);
  fflush(stdout);
  if (!log->optimised)
    fputs("instr: warning: the build does not optimise, so feedback cannot speed it up; it needs "
          "-O2, as from CFLAGS or CMAKE_BUILD_TYPE\n",
          stderr);
  return true;
}

static bool build(cycle *state, const char *action, const char *option, const char *value) {
  const request *wanted = state->wanted;
  announce(state, action, wanted->build);
  double start = now();
  if (!write_compilers(&state->work, option, value) ||
      (wanted->clean && !run_shell("--clean", wanted->clean, false)) ||
      !remove_outputs(&state->work) || !run_shell("--build", wanted->build, false))
    return false;
  build_log log;
  bool built = read_log(state->work.log, &log) && check_build(&log, now() - start);
  free_log(&log);
  return built;
}

static bool measure(cycle *state, const char *action, timing *best) {
  announce(state, action, state->wanted->time);
  *best = (timing){INFINITY, INFINITY};
  for (long i = 0; i < state->wanted->repeat; i++) {
    timing start = {now(), cpu_of_children()};
    if (!run_shell("--time", state->wanted->time, true))
      return false;
    *best = (timing){fmin(best->wall, now() - start.wall),
                     fmin(best->cpu, cpu_of_children() - start.cpu)};
  }
  return true;
}

/* What ran during the build, such as a code generator, is no part of the training. */
static bool train(cycle *state) {
  announce(state, "Training", state->wanted->train);
  return clear_training(&state->work) && run_shell("--train", state->wanted->train, false) &&
         merge_training(&state->work);
}

static int say_what_applied(const cycle *state) {
  fputs("== The feedback is in ", stdout);
  print_text(stdout, state->work.feedback);
  putchar('\n');
  build_log log;
  int status = EXIT_FAILURE;
  if (read_log(state->work.log, &log)) {
    applied_request report = {.feedback = state->work.feedback,
                              .build = (char **)allocate(log.count, sizeof(char *)),
                              .min_percent = state->wanted->min_percent};
    /* A build may delete what it has no more use for. */
    for (size_t i = 0; i < log.count; i++)
      if (is_compiled_file(log.paths[i]))
        report.build[report.build_count++] = log.paths[i];
    status = report_applied(&report);
    free((void *)report.build);
  }
  free_log(&log);
  return status;
}

static void print_speed_up(const char *label, double plain, double optimised) {
  if (optimised > 0)
    printf("%s: %.2f times (%.3f s without feedback, %.3f s with)\n", label, plain / optimised,
           plain, optimised);
}

static int run_cycle(cycle *state) {
  bool timed = state->wanted->time != NULL;
  timing plain = {0};
  timing optimised = {0};
  if (timed && !(build(state, "Building without feedback", "--plain", NULL) &&
                 measure(state, "Timing without feedback", &plain)))
    return EXIT_FAILURE;
  if (!build(state, "Building for training", "--create", state->work.training) || !train(state) ||
      !build(state, "Building with feedback", "--use", state->work.feedback) ||
      (timed && !measure(state, "Timing with feedback", &optimised)))
    return EXIT_FAILURE;
  int status = say_what_applied(state);
  if (timed) {
    print_speed_up("Speed-up", plain.wall, optimised.wall);
    print_speed_up("In CPU time", plain.cpu, optimised.cpu);
  }
  return status;
}

static bool parse_repeat(const char *text, long *repeat) {
  char *end = NULL;
  errno = 0;
  *repeat = strtol(text, &end, 10);
  return !errno && !*end && *repeat > 0;
}

static int start(const request *wanted) {
  if (!wanted->build || !wanted->train)
    return usage_error(&pgo_command, "both --build and --train are needed", NULL);
  if (!*wanted->folder)
    return usage_error(&pgo_command, "a value must follow", "--work");
  cycle state = {.wanted = wanted};
  int status = open_work_folder(wanted->folder, wanted->clang, &state.work) ? run_cycle(&state)
                                                                            : EXIT_FAILURE;
  free_work_folder(&state.work);
  return status;
}

static int run(int argc, char **argv) {
  static const struct option options[] = {
      {"build", required_argument, NULL, 'b'},  {"train", required_argument, NULL, 't'},
      {"time", required_argument, NULL, 'T'},   {"clean", required_argument, NULL, 'c'},
      {"work", required_argument, NULL, 'w'},   {"clang", required_argument, NULL, 'C'},
      {"repeat", required_argument, NULL, 'r'}, {"min", required_argument, NULL, 'm'},
      {"help", no_argument, NULL, 'h'},         {0}};
  request wanted = {.folder = "instr-pgo", .repeat = DEFAULT_REPEAT};
  for (int code; (code = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
    switch (code) {
    case 'b':
      wanted.build = optarg;
      break;
    case 't':
      wanted.train = optarg;
      break;
    case 'T':
      wanted.time = optarg;
      break;
    case 'c':
      wanted.clean = optarg;
      break;
    case 'w':
      wanted.folder = optarg;
      break;
    case 'C':
      wanted.clang = optarg;
      break;
    case 'r':
      if (!parse_repeat(optarg, &wanted.repeat))
        return usage_error(&pgo_command, "--repeat takes a number above 0, not", optarg);
      break;
    case 'm':
      if (!parse_percent(optarg, &wanted.min_percent))
        return usage_error(&pgo_command, "--min takes a number from 0 to 100, not", optarg);
      break;
    default:
      return code == 'h' ? show_help(&pgo_command) : option_error(&pgo_command, code, argv);
    }
  }
  if (optind < argc)
    return usage_error(&pgo_command, "quote each command as one word; unexpected", argv[optind]);
  return start(&wanted);
}

static const command pgo_command = {
    .name = "pgo",
    .summary = "Build, train and rebuild a project with feedback",
    .arguments = "--build CMD --train CMD [--time CMD] [OPTION...]",
    .help = "Builds an unmodified project for training, trains it, builds it again with the\n"
            "feedback, and says what applied. Each CMD runs in the shell, with CC, CXX and PATH\n"
            "leading to 'instr cc'. What the compiler made is deleted between builds.\n\n"
            "  --build CMD      Configures and builds the project\n"
            "  --train CMD      Runs it on typical work\n"
            "  --time CMD       Is timed on a plain build and on the last, to give the speed-up\n"
            "  --clean CMD      Runs before each build; needed if the project is already built\n"
            "  --repeat N       Take the best of N timed runs (default: 5)\n"
            "  --min PERCENT    Exit with 1 if less than this of the feedback applied\n"
            "  --work DIR       Keep the feedback and the compilers here (default: instr-pgo)\n"
            "  --clang PROGRAM  Use this Clang\n"
            "  -h, --help       Show this help\n",
    .run = run};
REGISTER_COMMAND(pgo_command)
