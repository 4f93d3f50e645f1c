#include "abi/trace_abi.h"
#include "support/command.h"
#include "support/dynamic_array.h"
#include "support/memory.h"
#include "support/messages.h"
#include "support/profile_siblings.h"
#include "support/text.h"
#include "support/tuning_files.h"

#include <getopt.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const command merge_command;

/* In seconds. A merge that takes less than the delay shows no progress. */
static const double progress_delay = 0.5;
static const double progress_interval = 0.1;

typedef struct {
  char **paths;
  uint64_t *weights;
  size_t count;
  const char *output;
  bool copies;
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

static bool lies_in(const char *file, const char *folder) {
  char *copy = checked(strdup(file));
  struct stat parent;
  struct stat status;
  bool found = stat(dirname(copy), &parent) == 0 && stat(folder, &status) == 0 &&
               parent.st_dev == status.st_dev && parent.st_ino == status.st_ino;
  free(copy);
  return found;
}

/* Warns if the output is in one of the input folders. The inputs are not deleted, so whoever reads
 * that folder next would count everything twice. */
static void warn_of_double_counts(const request *job) {
  size_t at = 0;
  while (at < job->count && !lies_in(job->output, job->paths[at]))
    at++;
  if (at == job->count)
    return;
  char *message = formatted("%s: the folder now holds both the sum and its parts, and counts them "
                            "twice; remove the parts, or move the sum",
                            job->paths[at]);
  print_warning(message);
  free(message);
}

static void warn_of_unmerged_files(const request *job, const char *suffix, const char *contents) {
  for (size_t i = 0; i < job->count; i++) {
    size_t count = count_files(job->paths[i], suffix);
    if (!count)
      continue;
    char *message = formatted("%s: a merged file holds only counts, so the %s here were left out; "
                              "keep the %zu %s file%s to read them",
                              job->paths[i], contents, count, suffix, count == 1 ? "" : "s");
    print_warning(message);
    free(message);
  }
}

static void warn_of_choices_left_behind(const request *job) {
  path_list kept = {0};
  path_list left = {0};
  if (!find_tuning_files(job->output, &kept))
    for (size_t i = 0; i < job->count && !left.count; i++)
      find_tuning_files(job->paths[i], &left);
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
                        .weights = job->weights,
                        .progress = show_progress};
  bool to_stdout = strcmp(job->output, "-") == 0;
  fb_profile *profile = NULL;
  fb_error error;
  fb_status status =
      fb_profile_open((const char *const *)job->paths, job->count, &options, &profile, &error);
  if (status == FB_OK)
    status = to_stdout ? write_to_stdout(profile, &error)
                       : fb_profile_write(profile, job->output, &error);
  fb_profile_close(profile);
  clear_progress(job);
  warn_of_unmerged_files(job, INSTR_DEAD_SUFFIX, "dead writes");
  warn_of_unmerged_files(job, INSTR_TRACE_SUFFIX, "traces");
  if (status != FB_OK)
    return fail(error.message);
  if (!to_stdout) {
    warn_of_double_counts(job);
    warn_of_choices_left_behind(job);
  }
  return EXIT_SUCCESS;
}

static void add_input(request *job, const char *path, uint64_t weight) {
  job->weights = with_room(job->weights, job->count, sizeof weight);
  job->weights[job->count] = weight;
  APPENDED(job->paths, job->count) = checked(strdup(path));
}

static void add_siblings(request *job) {
  for (size_t i = 0, named = job->count; i < named; i++) {
    path_list siblings = siblings_of(job->paths[i]);
    for (size_t j = 0; j < siblings.count; j++)
      if (!has_path(&(path_list){job->paths, named}, siblings.paths[j]))
        add_input(job, siblings.paths[j], job->weights[i]);
    free_paths(&siblings);
  }
}

static bool add_weighted_input(request *job, const char *argument) {
  uint64_t weight = 0;
  if (!parse_decimal(argument, ',', &weight) || !weight || !strchr(argument, ',')[1])
    return false;
  add_input(job, strchr(argument, ',') + 1, weight);
  return true;
}

static int parse_and_merge(int argc, char **argv, request *job) {
  static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                          {"weighted-input", required_argument, NULL, 'w'},
                                          {"no-copies", no_argument, NULL, 'n'},
                                          {"progress", no_argument, NULL, 'p'},
                                          {"help", no_argument, NULL, 'h'},
                                          {"sparse", optional_argument, NULL, 'j'},
                                          {"instr", no_argument, NULL, 'j'},
                                          {"num-threads", required_argument, NULL, 'j'},
                                          {0}};
  /* So as to stand in for llvm-profdata, it takes long options with one dash, and ignores some. */
  for (int code; (code = getopt_long_only(argc, argv, ":o:w:j:h", options, NULL)) != -1;) {
    if (code == 'j')
      continue;
    if (code == 'o') {
      job->output = optarg;
    } else if (code == 'n') {
      job->copies = false;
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
    add_input(job, argv[i], 1);
  if (!job->output || !*job->output)
    return usage_error(&merge_command, "no output file given; name one with -o", NULL);
  if (!job->count)
    return usage_error(&merge_command, "no feedback file or folder given", NULL);
  add_siblings(job);
  return merge(job);
}

static int run(int argc, char **argv) {
  request job = {.copies = true,
                 .shows_progress = isatty(STDERR_FILENO),
                 .next_update = seconds_now() + progress_delay};
  int status = parse_and_merge(argc, argv, &job);
  free_paths(&(path_list){job.paths, job.count});
  free(job.weights);
  return status;
}

static const command merge_command = {
    .name = "merge",
    .summary = "Sum feedback into one compressed, checksummed file",
    .arguments = "[--no-copies] [--progress] -o FILE [-w N,PATH]... [PATH]...",
    .help = "Sums the feedback files and folders into one compressed, checksummed file. It also\n"
            "takes the usual options of 'llvm-profdata merge', such as -output=FILE.\n\n"
            "  -o, --output FILE            The file to write, which may be one of the inputs,\n"
            "                               or - for standard output\n"
            "  -w, --weighted-input N,PATH  An input that counts N times; may be repeated\n"
            "  --no-copies                  Leave out the separate counts of inlined copies\n"
            "  --progress                   Show progress at once, even without a terminal\n"
            "  -h, --help                   Show this help\n",
    .run = run};
REGISTER_COMMAND(merge_command)
