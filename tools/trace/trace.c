#include "support/command.h"
#include "support/dynamic_array.h"
#include "support/file.h"
#include "support/json.h"
#include "support/memory.h"
#include "support/messages.h"
#include "support/text.h"
#include "trace/events.h"
#include "trace/export.h"
#include "trace/text_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const command trace_command;
static const char *const event_names[] = {"read", "write", "call", "return"};

/* ---- Text and JSON, with one event on each line ---- */

static bool is_access(const fb_event *event) {
  return event->kind == FB_EVENT_READ || event->kind == FB_EVENT_WRITE;
}

static char *position_as_json(const void *key, const void *image) {
  const fb_call_frame *position = key;
  char *text = NULL;
  size_t size = 0;
  json_writer json = {.out = checked(open_memstream(&text, &size))};
  write_string(&json, "function", position->function);
  write_string(&json, "file", position->file);
  write_unsigned(&json, "line", position->line);
  write_string(&json, "image", image);
  return checked(fclose(json.out) == 0 ? text : NULL);
}

static char *position_as_text(const void *key, const void *image) {
  const fb_call_frame *position = key;
  char *text = NULL;
  size_t size = 0;
  FILE *out = checked(open_memstream(&text, &size));
  char *name = demangle(position->function, true);
  print_text(out, name);
  free(name);
  fputs("  ", out);
  print_text(out, position->file);
  fprintf(out, ":%" PRIu32 "  ", position->line);
  print_text(out, basename((const char *)image));
  return checked(fclose(out) == 0 ? text : NULL);
}

static void print_json_event(FILE *out, const fb_event *event, text_cache *positions) {
  fprintf(out, "{\"event\": \"%s\", \"process\": %" PRIu32 ", \"thread\": %" PRIu32 ", %s",
          event_names[event->kind], event->process, event->thread,
          cached_text(positions, event->position, event->image, position_as_json));
  if (is_access(event))
    fprintf(out, ", \"address\": %" PRIu64 ", \"size\": %" PRIu64, event->address, event->size);
  fputs(event->implied ? ", \"implied\": true}\n" : "}\n", out);
}

static void print_text_event(FILE *out, const fb_event *event, text_cache *positions) {
  fprintf(out, "%-7" PRIu32 " %-6s ", event->thread, event_names[event->kind]);
  if (is_access(event))
    fprintf(out, "0x%012" PRIx64 " %-4" PRIu64 " ", event->address, event->size);
  else
    fprintf(out, "%-20s", event->implied ? "(implied)" : "");
  fprintf(out, "%s\n", cached_text(positions, event->position, event->image, position_as_text));
}

static bool write_lines(FILE *out, fb_trace *trace,
                        void (*print)(FILE *, const fb_event *, text_cache *)) {
  text_cache positions = {0};
  bool failed = false;
  for (const fb_event *event; !ferror(out) && (event = next_event(trace, &failed));)
    print(out, event, &positions);
  free_text_cache(&positions);
  return !failed;
}

static bool write_text_lines(FILE *out, fb_trace *trace) {
  return write_lines(out, trace, print_text_event);
}

static bool write_json_lines(FILE *out, fb_trace *trace) {
  return write_lines(out, trace, print_json_event);
}

/* ---- The command ---- */

typedef bool trace_writer(FILE *out, fb_trace *trace);

/* A viewer keeps every call in memory, and a browser gives it only a few gigabytes. */
enum { DEFAULT_MOST_CALLS = 2000000 };

typedef struct {
  trace_writer *writer; /* NULL for Perfetto's format. */
  uint64_t most_calls;
  const char *output;
  char **terms;
  size_t term_count;
  bool all_builds;
  bool follows_fibers;
} request;

static bool write_trace(FILE *out, fb_trace *trace, const request *wanted) {
  if (wanted->writer)
    return wanted->writer(out, trace);
  return write_perfetto_trace(out, trace,
                              wanted->most_calls ? wanted->most_calls : DEFAULT_MOST_CALLS);
}

static trace_writer *find_writer(const char *name) {
  static const struct {
    const char *name;
    trace_writer *write;
  } formats[] = {{"text", write_text_lines},
                 {"json", write_json_lines},
                 {"chrome", write_chrome_trace},
                 {"folded", write_folded_calls},
                 {"folded-time", write_folded_time}};
  for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
    if (strcmp(formats[i].name, name) == 0)
      return formats[i].write;
  return NULL;
}

static int fail_to_write(const char *path, const char *cause) {
  char *message = formatted("%s: %s", path, cause);
  int status = fail(message);
  free(message);
  return status;
}

static bool is_result_of_a_run(const char *path) {
  char start[sizeof "instr "] = "";
  FILE *file = fopen(path, "rb");
  bool has_start = file && fgets(start, sizeof start, file);
  if (file)
    (void)fclose(file);
  return has_start && strcasecmp(start, "instr ") == 0;
}

/* The output can be far larger than memory, so it is written to a temporary file beside `path`,
 * which is renamed once it is complete. */
static int write_file(const char *path, fb_trace *trace, const request *wanted) {
  struct stat target;
  bool exists = lstat(path, &target) == 0;
  bool in_place = exists && !S_ISREG(target.st_mode);
  if (stat(path, &target) == 0 && S_ISREG(target.st_mode) && is_result_of_a_run(path))
    return fail_to_write(path, "the output would replace this file of instr's");
  char *draft = in_place ? formatted("%s", path) : formatted("%s.%d.tmp", path, (int)getpid());
  int file =
      open(draft, O_WRONLY | O_CREAT | O_CLOEXEC | (in_place ? O_TRUNC : O_EXCL), FB_FILE_MODE);
  FILE *out = file < 0 ? NULL : checked(fdopen(file, "w"));
  int status = out && write_trace(out, trace, wanted) ? EXIT_SUCCESS : EXIT_FAILURE;
  bool written = out && !ferror(out);
  if (out && fclose(out) != 0)
    written = false;
  if (!written || (status == EXIT_SUCCESS && !in_place && rename(draft, path) != 0))
    status = fail_to_write(path, strerror(errno));
  if (status != EXIT_SUCCESS && out && !in_place)
    unlink(draft);
  free(draft);
  return status;
}

/* A pattern that was read from a file may have several lines, and each is a term of its own. */
static void add_terms(request *wanted, const char *key, char *patterns) {
  for (const char *line; (line = strsep(&patterns, "\r\n"));)
    APPENDED(wanted->terms, wanted->term_count) = formatted("%s=%s", key, line);
}

static int show(const request *wanted, char **paths, int count) {
  fb_run_options options = warning_options();
  options.select = (const char *const *)wanted->terms;
  options.select_count = wanted->term_count;
  options.all_builds = wanted->all_builds;
  options.follows_fibers = wanted->follows_fibers || (wanted->writer != write_text_lines &&
                                                      wanted->writer != write_json_lines);
  fb_trace *trace = NULL;
  fb_error error;
  if (fb_trace_open((const char *const *)paths, (size_t)count, &options, &trace, &error))
    return fail(error.message);
  int status = strcmp(wanted->output, "-") != 0     ? write_file(wanted->output, trace, wanted)
               : write_trace(stdout, trace, wanted) ? EXIT_SUCCESS
                                                    : EXIT_FAILURE;
  fb_trace_close(trace);
  return status;
}

static int parse_and_show(int argc, char **argv, request *wanted) {
  static const struct option options[] = {{"json", no_argument, NULL, 'j'},
                                          {"to", required_argument, NULL, 't'},
                                          {"output", required_argument, NULL, 'o'},
                                          {"function", required_argument, NULL, 's'},
                                          {"file", required_argument, NULL, 's'},
                                          {"image", required_argument, NULL, 's'},
                                          {"max-calls", required_argument, NULL, 'm'},
                                          {"all-builds", no_argument, NULL, 'a'},
                                          {"fibers", no_argument, NULL, 'f'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
  for (int code, index = 0; (code = getopt_long(argc, argv, ":o:h", options, &index)) != -1;) {
    if (code == 'j' || code == 't')
      wanted->writer = find_writer(code == 'j' ? "json" : optarg);
    else if (code == 'o')
      wanted->output = optarg;
    else if (code == 's')
      add_terms(wanted, options[index].name, optarg);
    else if (code == 'a')
      wanted->all_builds = true;
    else if (code == 'f')
      wanted->follows_fibers = true;
    else if (code != 'm')
      return code == 'h' ? show_help(&trace_command) : option_error(&trace_command, code, argv);
    else if (!parse_decimal(optarg, '\0', &wanted->most_calls) || !wanted->most_calls)
      return usage_error(&trace_command, "--max-calls takes a positive number, not", optarg);
    if (code == 't' && !wanted->writer && strcmp(optarg, "perfetto") != 0)
      return usage_error(&trace_command, "unknown format", optarg);
  }
  if (!*wanted->output)
    return usage_error(&trace_command, "the output file's name is empty", NULL);
  if (wanted->writer && wanted->most_calls)
    return usage_error(&trace_command, "--max-calls is only for --to=perfetto", NULL);
  if (!wanted->writer && strcmp(wanted->output, "-") == 0 && isatty(STDOUT_FILENO))
    return usage_error(&trace_command, "this format is binary; name a file with -o", NULL);
  if (optind == argc)
    return usage_error(&trace_command, "no trace file or folder given", NULL);
  return show(wanted, argv + optind, argc - optind);
}

static int run(int argc, char **argv) {
  request wanted = {.writer = write_text_lines, .output = "-"};
  int status = parse_and_show(argc, argv, &wanted);
  for (size_t i = 0; i < wanted.term_count; i++)
    free(wanted.terms[i]);
  free((void *)wanted.terms);
  return status;
}

static const command trace_command = {
    .name = "trace",
    .summary = "Print or export a trace of memory accesses and calls",
    .arguments = "[--json | --to=FORMAT] [-o FILE] [--function|--file|--image PATTERN]... PATH...",
    .help = "Prints the events of a program built with collect=memory-trace or call-trace,\n"
            "one thread after another.\n\n"
            "  --json              Print a JSON object a line\n"
            "  --to=perfetto       Export the calls in Perfetto's compact format\n"
            "  --max-calls N       Keep the N longest calls there; by default 2000000\n"
            "  --to=chrome         Export the calls as JSON for chrome://tracing\n"
            "  --to=folded         Export them as stacks for a flame graph, weighted by calls\n"
            "  --to=folded-time    The same, weighted by nanoseconds\n"
            "  -o, --output FILE   The file to write; by default, standard output\n"
            "  --function PATTERN  Keep only these functions, by linkage name\n"
            "  --file PATTERN      Keep only code from these source files\n"
            "  --image PATTERN     Keep only code in these executables or libraries\n"
            "  --all-builds        Keep the runs of older builds of the program\n"
            "  --fibers            List a fiber's open calls again whenever it resumes\n"
            "  -h, --help          Show this help\n\n"
            "A pattern may have * and ?, and may leave out a path's leading folders.\n",
    .run = run};
REGISTER_COMMAND(trace_command)
