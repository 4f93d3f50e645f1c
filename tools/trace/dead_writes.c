#include "trace/dead_writes.h"

#include "support/command.h"
#include "support/memory.h"
#include "support/messages.h"
#include "support/text.h"
#include "trace/events.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>

enum { DEFAULT_TOP = 20 };

static const command dead_writes_command;
static const char *const size_names[FB_WRITE_SIZES] = {"1", "2", "4", "8", "10", "16"};
static const char *const kind_names[] = {"unknown", "global", "local", "heap"};

static double share(uint64_t part, uint64_t whole) {
  return whole ? (double)part / (double)whole : 0;
}

/* The caller frees it. */
static char *object_name(const fb_dead_pair *pair) {
  if (*pair->object)
    return demangle(pair->object, false);
  if (pair->object_kind != FB_OBJECT_HEAP)
    return formatted("(%s)", pair->object_kind == FB_OBJECT_UNKNOWN ? "unknown" : "temporary");
  char *text = NULL;
  size_t size = 0;
  FILE *out = checked(open_memstream(&text, &size));
  fputs("heap block allocated", out);
  for (const fb_call_frame *frame = pair->allocation; frame; frame = frame->caller) {
    char *name = demangle(frame->function, false);
    fprintf(out, "%s %s (%s:%" PRIu32 ")", frame == pair->allocation ? " in" : ", from", name,
            frame->file, frame->line);
    free(name);
  }
  return checked(fclose(out) == 0 ? text : NULL);
}

/* ---- JSON ---- */

static void write_path(json_writer *json, const char *key, const fb_call_frame *path) {
  write_open(json, key, '[');
  for (; path; path = path->caller) {
    char *name = json->for_page ? demangle(path->function, false) : NULL;
    write_open(json, NULL, '{');
    write_string(json, "function", name ? name : path->function);
    write_string(json, "file", path->file);
    write_unsigned(json, "line", path->line);
    write_close(json, '}');
    free(name);
  }
  write_close(json, ']');
}

static void write_thread(json_writer *json, const fb_thread_writes *thread) {
  write_open(json, NULL, '{');
  write_unsigned(json, "process", thread->process);
  write_unsigned(json, "thread", thread->thread);
  write_unsigned(json, "bytes_written", thread->bytes_written);
  write_open(json, "writes", '{');
  for (int i = 0; i < FB_WRITE_SIZES; i++)
    write_unsigned(json, size_names[i], thread->writes[i]);
  write_close(json, '}');
  write_unsigned(json, "large_writes", thread->large_writes);
  write_unsigned(json, "large_bytes", thread->large_bytes);
  write_close(json, '}');
}

static void write_pair(json_writer *json, const fb_dead_pair *pair) {
  char *object = object_name(pair);
  write_open(json, NULL, '{');
  write_unsigned(json, "bytes", pair->bytes);
  write_string(json, "object", object);
  write_string(json, "object_kind", kind_names[pair->object_kind]);
  if (pair->allocation)
    write_path(json, "allocation", pair->allocation);
  write_path(json, "dead", pair->dead);
  write_path(json, "killing", pair->killing);
  write_close(json, '}');
  free(object);
}

void write_dead_writes(json_writer *json, const fb_dead_writes *results, size_t most_pairs) {
  write_unsigned(json, "bytes_written", results->bytes_written);
  write_unsigned(json, "dead_bytes", results->dead_bytes);
  write_real(json, "deadness", share(results->dead_bytes, results->bytes_written));
  write_unsigned(json, "pair_count", results->pair_count);
  write_open(json, "threads", '[');
  for (size_t i = 0; i < results->thread_count; i++) {
    write_break(json);
    write_thread(json, &results->threads[i]);
  }
  write_close(json, ']');
  write_open(json, "pairs", '[');
  for (size_t i = 0; i < results->pair_count && i < most_pairs; i++) {
    write_break(json);
    write_pair(json, &results->pairs[i]);
  }
  write_close(json, ']');
}

/* ---- Text ---- */

static void print_path(const char *title, const fb_call_frame *path) {
  for (; path; path = path->caller, title = "") {
    char *name = demangle(path->function, false);
    printf("  %-11s", title);
    print_text(stdout, name);
    fputs("  ", stdout);
    print_text(stdout, path->file);
    printf(":%" PRIu32 "\n", path->line);
    free(name);
  }
}

static void print_pair(const fb_dead_pair *pair, size_t rank, uint64_t bytes_written) {
  printf("\n#%zu  %" PRIu64 " bytes, %.2f%% of all written, in ", rank, pair->bytes,
         100 * share(pair->bytes, bytes_written));
  if (pair->object_kind == FB_OBJECT_HEAP || pair->object_kind == FB_OBJECT_UNKNOWN) {
    puts(pair->object_kind == FB_OBJECT_HEAP ? "a heap block" : "an unknown object");
  } else {
    char *name = object_name(pair);
    printf("%s ", kind_names[pair->object_kind]);
    print_text(stdout, name);
    putchar('\n');
    free(name);
  }
  print_path("dead", pair->dead);
  print_path("killing", pair->killing);
  print_path("allocated", pair->allocation);
}

static void print_threads(const fb_dead_writes *results) {
  printf("\nWrites by size\n%8s", "thread");
  for (int i = 0; i < FB_WRITE_SIZES; i++)
    printf(" %10s", size_names[i]);
  printf(" %10s %12s\n", "large", "their bytes");
  for (size_t i = 0; i < results->thread_count; i++) {
    const fb_thread_writes *thread = &results->threads[i];
    printf("%8" PRIu32, thread->thread);
    for (int size = 0; size < FB_WRITE_SIZES; size++)
      printf(" %10" PRIu64, thread->writes[size]);
    printf(" %10" PRIu64 " %12" PRIu64 "\n", thread->large_writes, thread->large_bytes);
  }
}

static void print_results(const fb_dead_writes *results, size_t top) {
  printf("%" PRIu64 " of %" PRIu64 " bytes written are dead: %.2f%%\n", results->dead_bytes,
         results->bytes_written, 100 * share(results->dead_bytes, results->bytes_written));
  print_threads(results);
  for (size_t i = 0; i < results->pair_count && i < top; i++)
    print_pair(&results->pairs[i], i + 1, results->bytes_written);
  if (results->pair_count > top)
    printf("\n%zu more pairs; --top shows them\n", results->pair_count - top);
}

static int show(char **paths, int count, bool as_json, size_t top, bool all_builds) {
  fb_run_options options = warning_options();
  options.all_builds = all_builds;
  const fb_dead_writes *results = NULL;
  fb_error error;
  if (fb_dead_writes_open((const char *const *)paths, (size_t)count, &options, &results, &error))
    return fail(error.message);
  if (as_json) {
    json_writer json = {.out = stdout};
    write_open(&json, NULL, '{');
    write_dead_writes(&json, results, top ? top : SIZE_MAX);
    write_close(&json, '}');
    putchar('\n');
  } else {
    print_results(results, top ? top : DEFAULT_TOP);
  }
  fb_dead_writes_close(results);
  return EXIT_SUCCESS;
}

static int run(int argc, char **argv) {
  static const struct option options[] = {{"json", no_argument, NULL, 'j'},
                                          {"top", required_argument, NULL, 't'},
                                          {"all-builds", no_argument, NULL, 'a'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
  const command *self = &dead_writes_command;
  bool as_json = false;
  bool all_builds = false;
  uint64_t top = 0;
  for (int code; (code = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
    if (code == 'j')
      as_json = true;
    else if (code == 'a')
      all_builds = true;
    else if (code != 't')
      return code == 'h' ? show_help(self) : option_error(self, code, argv);
    else if (!parse_decimal(optarg, '\0', &top) || !top)
      return usage_error(self, "--top takes a positive number, not", optarg);
  }
  if (optind == argc)
    return usage_error(self, "no file or folder given", NULL);
  return show(argv + optind, argc - optind, as_json, top, all_builds);
}

static const command dead_writes_command = {
    .name = "dead-writes",
    .summary = "Show the writes that were overwritten before they were read",
    .arguments = "[--json] [--top N] [--all-builds] PATH...",
    .help =
        "Shows what a program built with collect=dead-writes has found, summed over the runs of\n"
        "its newest build.\n\n"
        "  --json        Print JSON\n"
        "  --top N       Show the N largest pairs; by default 20, or all in JSON\n"
        "  --all-builds  Add the runs of older builds\n"
        "  -h, --help    Show this help\n",
    .run = run};
REGISTER_COMMAND(dead_writes_command)
