#include "analysis/inclusive_costs.h"
#include "report/extras.h"
#include "report/files.h"
#include "report/functions.h"
#include "support/command.h"
#include "support/memory.h"
#include "support/messages.h"
#include "support/output.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const command report_command;

/* CMake joins the files of report/ into these two, which go before and after the data. */
#define EMBED(symbol, file)                                                                        \
  __asm__(".pushsection .rodata\n" #symbol ":\n.incbin \"" file "\"\n.byte 0\n.popsection");       \
  extern const char(symbol)[] __attribute__((visibility("hidden")))
EMBED(report_start, "report_start.html");
EMBED(report_end, "report_end.html");

static void write_inputs(json_writer *json, const report_subject *subject) {
  size_t count = 0;
  const char *const *inputs = fb_profile_inputs(subject->profile, &count);
  write_open(json, "inputs", '[');
  for (size_t i = 0; i < count; i++)
    write_string(json, NULL, basename(inputs[i]));
  write_close(json, ']');
}

static void (*const members[])(json_writer *, const report_subject *) = {
    write_inputs, write_report_functions, write_report_files, write_report_extras};

static bool write_page(FILE *out, fb_profile *profile, const void *options) {
  const fb_function *const *functions = NULL;
  size_t count = 0;
  fb_error error;
  if (fb_profile_functions(profile, &functions, &count, &error) != FB_OK) {
    fail(error.message);
    return false;
  }
  report_subject subject = {profile, build_call_graph(profile, functions, count), options};
  bound_inclusive_costs(&subject.graph);
  json_writer json = {.out = out, .for_page = true};
  fputs(report_start, out);
  write_open(&json, NULL, '{');
  for (size_t i = 0; i < sizeof members / sizeof *members; i++)
    members[i](&json, &subject);
  write_close(&json, '}');
  fputs(report_end, out);
  free_call_graph(&subject.graph);
  return true;
}

static int parse_and_report(int argc, char **argv, report_options *wanted) {
  static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                          {"path-map", required_argument, NULL, 'p'},
                                          {"no-source", no_argument, NULL, 'n'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
  const char *output = NULL;
  for (int code; (code = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;) {
    if (code == 'o')
      output = optarg;
    else if (code == 'n')
      wanted->without_source = true;
    else if (code != 'p')
      return code == 'h' ? show_help(&report_command) : option_error(&report_command, code, argv);
    else if (strchr(optarg, '='))
      wanted->path_maps[wanted->path_map_count++] = optarg;
    else
      return usage_error(&report_command, "--path-map takes OLD=NEW, not", optarg);
  }
  if (!output || !*output)
    return usage_error(&report_command, "no output file given; name one with -o", NULL);
  if (optind == argc)
    return usage_error(&report_command, "no feedback file or folder given", NULL);
  fb_profile *profile = open_profile_and_extras(argv + optind, argc - optind, &wanted->extras);
  int status = profile ? write_output(output, profile, write_page, wanted) : EXIT_FAILURE;
  fb_profile_close(profile);
  close_extras(&wanted->extras);
  return status;
}

static int run(int argc, char **argv) {
  report_options wanted = {.path_maps = (char **)allocate((size_t)argc, sizeof(char *))};
  int status = parse_and_report(argc, argv, &wanted);
  free((void *)wanted.path_maps);
  return status;
}

static const command report_command = {
    .name = "report",
    .summary = "Write one HTML page with the counts on the source",
    .arguments = "[--path-map OLD=NEW] [--no-source] -o FILE.html PATH...",
    .help = "Writes the sum of the feedback files and folders as one page that works offline.\n"
            "The page holds a copy of the source files.\n\n"
            "  -o, --output FILE   The file to write, or - for standard output\n"
            "  --path-map OLD=NEW  Read the sources that were in folder OLD from NEW; may be\n"
            "                      repeated, and the first that fits is used\n"
            "  --no-source         Leave the source text out\n"
            "  -h, --help          Show this help\n",
    .run = run};
REGISTER_COMMAND(report_command)
