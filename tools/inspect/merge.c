#include "abi/trace_abi.h"
#include "inspect/merge_inputs.h"
#include "support/command.h"
#include "support/messages.h"
#include "support/text.h"
#include "support/tuning_files.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const command merge_command;

/* In seconds. A merge that takes less than the delay shows no progress. */
static const double progress_delay = 0.5;
static const double progress_interval = 0.1;

typedef struct {
  merge_inputs inputs;
  const char *output;
  bool copies;
  bool lean;
  unsigned threads;
  bool shows_progress;
  double next_update;
  int shown_width; /* Of the progress line, which is 0 while there is none. */
} request;

/* Overwrites the progress line with spaces, since not every terminal has an escape that clears
 * it. */
static void clear_progress(request *job) {
  if (job->shown_width)
    fprintf(stderr, "\r%*s\r", job->shown_width, "");
  job->shown_width = 0;
}

static void show_progress(void *context, size_t done, size_t count) {
  request *job = context;
  bool is_last = done == count;
  if (!job->shows_progress || (seconds_now() < job->next_update && !(is_last && job->shown_width)))
    return;
  job->next_update = seconds_now() + progress_interval;
  job->shown_width = fprintf(stderr, "\rinstr: merged %zu of %zu files%s", done, count,
                             is_last ? "; writing" : "");
}

static void warn(void *context, const char *message) {
  clear_progress(context);
  print_warning(message);
}

static void warn_of_unmerged_files(const request *job, const char *suffix, const char *contents) {
  for (size_t i = 0; i < job->inputs.list.count; i++) {
    size_t count = count_files(job->inputs.list.paths[i], suffix);
    if (!count)
      continue;
    char *message =
        formatted("%s: a merged file holds only counts, so the %s here were left out; "
                  "keep the %zu %s file%s to read them",
                  job->inputs.list.paths[i], contents, count, suffix, count == 1 ? "" : "s");
    print_warning(message);
    free(message);
  }
}

static void warn_of_choices_left_behind(const request *job) {
  path_list kept = {0};
  path_list left = {0};
  if (!find_tuning_files(job->output, &kept))
    for (size_t i = 0; i < job->inputs.list.count && !left.count; i++)
      find_tuning_files(job->inputs.list.paths[i], &left);
  if (left.count) {
    char *copy = tuning_file_for(job->output);
    char *message = formatted("%s: a merged file holds only counts; to build with these choices, "
                              "copy them to %s",
                              left.paths[0], copy);
    print_warning(message);
    free(message);
    free(copy);
  }
  free_paths(&left);
  free_paths(&kept);
}

static fb_status write_to_stdout(fb_profile *profile, fb_error *error) {
  void *bytes = NULL;
  size_t size = 0;
  fb_status status = fb_profile_encode(profile, &bytes, &size, error);
  if (status == FB_OK)
    fwrite(bytes, 1, size, stdout); /* main() reports a failure. */
  free(bytes);
  return status;
}

static int merge(request *job) {
  fb_options options = {.size = sizeof options,
                        .copies = job->copies,
                        .warn = warn,
                        .context = job,
                        .weights = job->inputs.weights,
                        .progress = show_progress,
                        .threads = job->threads,
                        .lean = job->lean};
  bool to_stdout = strcmp(job->output, "-") == 0;
  if (!to_stdout && !check_output(&job->inputs, job->output))
    return EXIT_FAILURE;
  fb_profile *profile = NULL;
  fb_error error;
  fb_status status = fb_profile_open((const char *const *)job->inputs.list.paths,
                                     job->inputs.list.count, &options, &profile, &error);
  if (status == FB_OK)
    status = to_stdout ? write_to_stdout(profile, &error)
                       : fb_profile_write(profile, job->output, &error);
  int write_failure = errno; /* For main(), which reports a failure of standard output. */
  fb_profile_close(profile);
  clear_progress(job);
  warn_of_unmerged_files(job, INSTR_DEAD_SUFFIX, "dead writes");
  warn_of_unmerged_files(job, INSTR_TRACE_SUFFIX, "traces");
  if (status != FB_OK)
    return fail(error.message);
  if (!to_stdout)
    warn_of_choices_left_behind(job);
  errno = write_failure;
  return EXIT_SUCCESS;
}

static bool add_weighted_input(request *job, const char *argument) {
  uint64_t weight = 0;
  if (!parse_decimal(argument, ',', &weight) || !weight || !strchr(argument, ',')[1])
    return false;
  add_input(&job->inputs, strchr(argument, ',') + 1, weight);
  return true;
}

static unsigned core_count(void) {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}

static bool set_threads(request *job, const char *argument) {
  uint64_t count = 0;
  if (!parse_decimal(argument, '\0', &count) || count > UINT_MAX)
    return false;
  job->threads = count ? (unsigned)count : core_count();
  return true;
}

static int parse_and_merge(int argc, char **argv, request *job) {
  static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                          {"weighted-input", required_argument, NULL, 'w'},
                                          {"no-copies", no_argument, NULL, 'n'},
                                          {"lean", no_argument, NULL, 'l'},
                                          {"progress", no_argument, NULL, 'p'},
                                          {"help", no_argument, NULL, 'h'},
                                          {"sparse", optional_argument, NULL, 'i'},
                                          {"instr", no_argument, NULL, 'i'},
                                          {"num-threads", required_argument, NULL, 'j'},
                                          {0}};
  /* So as to stand in for llvm-profdata, it takes long options with one dash, and ignores some. */
  for (int code; (code = getopt_long_only(argc, argv, ":o:w:j:h", options, NULL)) != -1;) {
    if (code == 'i')
      continue;
    if (code == 'o') {
      job->output = optarg;
    } else if (code == 'n') {
      job->copies = false;
    } else if (code == 'l') {
      job->lean = true;
    } else if (code == 'j') {
      /* getopt leaves the equals sign of -j=N in the argument. */
      if (!set_threads(job, optarg + (*optarg == '=')))
        return usage_error(&merge_command, "the number of threads is a whole number, not", optarg);
    } else if (code == 'p') {
      job->shows_progress = true;
      job->next_update = 0;
    } else if (code != 'w') {
      return code == 'h' ? show_help(&merge_command) : option_error(&merge_command, code, argv);
    } else if (!add_weighted_input(job, optarg)) {
      return usage_error(&merge_command,
                         "a weighted input is N,PATH with a whole N of 1 or more, not", optarg);
    }
  }
  for (int i = optind; i < argc; i++)
    add_input(&job->inputs, argv[i], 1);
  if (!job->output || !*job->output)
    return usage_error(&merge_command, "no output file given; name one with -o", NULL);
  if (!job->inputs.list.count)
    return usage_error(&merge_command, "no feedback file or folder given", NULL);
  add_siblings(&job->inputs);
  return merge(job);
}

static int run(int argc, char **argv) {
  request job = {.copies = true,
                 .threads = core_count(),
                 .shows_progress = isatty(STDERR_FILENO),
                 .next_update = seconds_now() + progress_delay};
  int status = parse_and_merge(argc, argv, &job);
  free_inputs(&job.inputs);
  return status;
}

static const command merge_command = {
    .name = "merge",
    .summary = "Sum feedback into one compressed, checksummed file",
    .arguments = "[--lean] [--no-copies] [--progress] [-j N] -o FILE [-w N,PATH]... [PATH]...",
    .help = "Sums the feedback files and folders into one compressed, checksummed file. It also\n"
            "takes the usual options of 'llvm-profdata merge', such as -output=FILE.\n\n"
            "  -o, --output FILE            The file to write, which may be one of the inputs,\n"
            "                               or - for standard output\n"
            "  -w, --weighted-input N,PATH  An input that counts N times; may be repeated\n"
            "  -j, --num-threads N          Use at most N threads; the default is one per core\n"
            "  --lean                       Keep only what optimisation needs\n"
            "  --no-copies                  Leave out the separate counts of inlined copies\n"
            "  --progress                   Show progress at once, even without a terminal\n"
            "  -h, --help                   Show this help\n",
    .run = run};
REGISTER_COMMAND(merge_command)
