/* The subcommands dead-writes, silent-stores and redundant-loads. */
#include "abi/trace_abi.h"
#include "support/command.h"
#include "support/folder.h"
#include "support/messages.h"
#include "support/text.h"
#include "support/text_file.h"
#include "trace/events.h"
#include "trace/waste_json.h"
#include "trace/waste_text.h"

#include <getopt.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { DEFAULT_TOP = 20, DEFAULT_PAIRS = 3 };

typedef struct {
  bool as_json;
  bool all_builds;
  uint64_t top;   /* 0 if not given. */
  uint64_t depth; /* Likewise. */
} request;

static struct timespec time_of_last_run(char **paths, int count) {
  struct timespec latest = {0};
  for (int i = 0; i < count; i++) {
    fb_listing files;
    (void)fb_list_folder(paths[i], INSTR_DEAD_SUFFIX, &files);
    struct stat status;
    for (size_t file = 0; file < files.count; file++)
      if (stat(files.paths[file], &status) == 0 && is_later(status.st_mtim, latest))
        latest = status.st_mtim;
    fb_listing_free(&files);
  }
  return latest;
}

static int show(const waste_kind *kind, char **paths, int count, const request *wanted) {
  fb_run_options options = warning_options();
  options.all_builds = wanted->all_builds;
  const fb_dead_writes *results = NULL;
  fb_error error;
  if (kind->open((const char *const *)paths, (size_t)count, &options, &results, &error))
    return fail(error.message);
  if (wanted->as_json) {
    json_writer json = {.out = stdout};
    write_open(&json, NULL, '{');
    write_waste(&json, kind, results, wanted->top ? wanted->top : SIZE_MAX);
    write_close(&json, '}');
    putchar('\n');
  } else {
    waste_view view = {.top = wanted->top ? wanted->top : DEFAULT_TOP,
                       .pairs = wanted->depth ? SIZE_MAX : DEFAULT_PAIRS,
                       .depth = wanted->depth ? wanted->depth : 1,
                       .run_time = time_of_last_run(paths, count)};
    print_waste(kind, results, &view);
  }
  fb_dead_writes_close(results);
  return EXIT_SUCCESS;
}

static int run(const command *self, const waste_kind *kind, int argc, char **argv) {
  static const struct option options[] = {
      {"json", no_argument, NULL, 'j'},        {"top", required_argument, NULL, 't'},
      {"depth", required_argument, NULL, 'd'}, {"all-builds", no_argument, NULL, 'a'},
      {"help", no_argument, NULL, 'h'},        {0}};
  request wanted = {0};
  for (int code; (code = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
    uint64_t *number = code == 't' ? &wanted.top : &wanted.depth;
    if (code == 'j')
      wanted.as_json = true;
    else if (code == 'a')
      wanted.all_builds = true;
    else if (code != 't' && code != 'd')
      return code == 'h' ? show_help(self) : option_error(self, code, argv);
    else if (!parse_decimal(optarg, '\0', number) || !*number)
      return usage_error(self,
                         code == 't' ? "--top takes a positive number, not"
                                     : "--depth takes a positive number, not",
                         optarg);
  }
  if (optind == argc)
    return usage_error(self, "no file or folder given", NULL);
  return show(kind, argv + optind, argc - optind, &wanted);
}

#define WASTE_COMMAND(kind, word, purpose)                                                         \
  static const command kind##_command;                                                             \
  static int run_##kind(int argc, char **argv) {                                                   \
    return run(&kind##_command, &waste_kinds[kind], argc, argv);                                   \
  }                                                                                                \
  static const command kind##_command = {                                                          \
      .name = (word),                                                                              \
      .summary = (purpose),                                                                        \
      .arguments = "[--json] [--top N] [--depth N] [--all-builds] PATH...",                        \
      .help = "Shows what a program built with collect=" word " has found, by source line,\n"      \
              "summed over the runs of its newest build.\n\n"                                      \
              "  --json        Print JSON\n"                                                       \
              "  --top N       Show the N largest lines; by default 20, or all in JSON\n"          \
              "  --depth N     Show all of a line's pairs, with N frames of each call path\n"      \
              "  --all-builds  Add the runs of older builds\n"                                     \
              "  -h, --help    Show this help\n",                                                  \
      .run = run_##kind};                                                                          \
  REGISTER_COMMAND(kind##_command)

WASTE_COMMAND(DEAD_WRITES, "dead-writes",
              "Show the writes that were overwritten before they were read")
WASTE_COMMAND(SILENT_STORES, "silent-stores", "Show the stores of a value that was already there")
WASTE_COMMAND(REDUNDANT_LOADS, "redundant-loads", "Show the loads that gave what the last one gave")
