#include "analysis/inclusive_costs.h"
#include "analysis/records.h"
#include "report/decisions.h"
#include "report/extras.h"
#include "report/files.h"
#include "report/functions.h"
#include "report/heap.h"
#include "report/inputs.h"
#include "report/sources.h"
#include "report/times.h"
#include "support/command.h"
#include "support/memory.h"
#include "support/messages.h"
#include "support/output.h"
#include "support/text.h"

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
    write_inputs,       write_report_functions, write_report_files, write_report_decisions,
    write_report_times, write_report_extras,    write_report_heap};

static void write_data(FILE *out, const report_subject *subject) {
  json_writer json = {.out = out, .for_page = true};
  write_open(&json, NULL, '{');
  for (size_t i = 0; i < sizeof members / sizeof *members; i++)
    members[i](&json, subject);
  write_close(&json, '}');
}

static bool read_other_inputs(report_subject *subject) {
  const report_options *options = subject->options;
  bool needs_places = options->remark_files.count || options->perf_files.count;
  if (needs_places || !options->without_source)
    subject->sources = check_sources(subject);
  if (!needs_places)
    return true;
  bool *is_edited = allocate(subject->graph.file_count, sizeof *is_edited);
  for (size_t i = 0; i < subject->graph.file_count; i++)
    is_edited[i] = subject->sources[i].mismatch != NULL;
  subject->places = index_places(&subject->graph, is_edited);
  free(is_edited);
  if (!read_times(subject) ||
      (options->remark_files.count &&
       !read_remark_files(&options->remark_files, &subject->places, &subject->decisions)))
    return false;
  settle_decisions(&subject->decisions);
  print_decisions(&subject->decisions, options->decisions_to_print);
  return true;
}

static bool write_page(FILE *out, fb_profile *profile, const void *options) {
  const fb_function *const *functions = NULL;
  size_t count = 0;
  if (!list_functions_with_lines(profile, &functions, &count))
    return false;
  report_subject subject = {
      .profile = profile, .graph = build_call_graph(profile, functions, count), .options = options};
  bool is_read = read_other_inputs(&subject);
  if (is_read) {
    bound_inclusive_costs(&subject.graph);
    fputs(report_start, out);
    write_data(out, &subject);
    fputs(report_end, out);
  }
  free_decisions(&subject.decisions);
  free_perf_samples(&subject.samples);
  free(subject.places.lines);
  free_sources(subject.sources, subject.graph.file_count);
  free_call_graph(&subject.graph);
  return is_read;
}

static int parse_and_report(int argc, char **argv, report_options *wanted) {
  static const struct option options[] = {
      {"output", required_argument, NULL, 'o'}, {"path-map", required_argument, NULL, 'p'},
      {"no-source", no_argument, NULL, 'n'},    {"top", required_argument, NULL, 't'},
      {"help", no_argument, NULL, 'h'},         {0}};
  const char *output = NULL;
  const char *top = "0";
  for (int code; (code = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;) {
    if (code == 'o')
      output = optarg;
    else if (code == 'n')
      wanted->without_source = true;
    else if (code == 't')
      top = optarg;
    else if (code != 'p')
      return code == 'h' ? show_help(&report_command) : option_error(&report_command, code, argv);
    else if (strchr(optarg, '='))
      wanted->path_maps[wanted->path_map_count++] = optarg;
    else
      return usage_error(&report_command, "--path-map takes OLD=NEW, not", optarg);
  }
  if (!output || !*output)
    return usage_error(&report_command, "no output file given; name one with -o", NULL);
  if (!parse_decimal(top, '\0', &wanted->decisions_to_print))
    return usage_error(&report_command, "--top takes a number, not", top);
  if (wanted->decisions_to_print && strcmp(output, "-") == 0)
    return usage_error(&report_command, "--top and the page cannot both go to standard output",
                       NULL);
  for (int i = optind; i < argc; i++)
    add_report_input(wanted, argv[i]);
  if (!wanted->feedback.count)
    return usage_error(&report_command, "no feedback file or folder given", NULL);
  fb_profile *profile =
      open_profile_and_extras(wanted->feedback.paths, (int)wanted->feedback.count, &wanted->extras);
  if (profile)
    open_repeats(wanted);
  int status = profile ? write_output(output, profile, write_page, wanted) : EXIT_FAILURE;
  fb_profile_close(profile);
  close_extras(&wanted->extras);
  for (int i = 0; i < WASTE_KINDS; i++)
    fb_dead_writes_close(wanted->repeats[i]);
  return status;
}

static int run(int argc, char **argv) {
  report_options wanted = {.path_maps = (char **)allocate((size_t)argc, sizeof(char *))};
  int status = parse_and_report(argc, argv, &wanted);
  free((void *)wanted.path_maps);
  free_paths(&wanted.feedback);
  free_paths(&wanted.remark_files);
  free_paths(&wanted.perf_files);
  return status;
}

static const command report_command = {
    .name = "report",
    .summary = "Write one HTML page with the counts on the source",
    .arguments = "[OPTION...] -o FILE.html PATH... [BUILD...] [PERF.data...]",
    .help =
        "Writes the sum of the feedback files and folders as one page that works offline.\n"
        "The page holds a copy of the source files. Each BUILD is a folder, or a compiled file\n"
        "in one, that was built with --use and -fsave-optimization-record. The page then\n"
        "shows what instr and LLVM decided. A file from 'perf record' adds measured time.\n\n"
        "  -o, --output FILE   The file to write, or - for standard output\n"
        "  --path-map OLD=NEW  Read the sources that were in folder OLD from NEW; may be\n"
        "                      repeated, and the first that fits is used\n"
        "  --no-source         Leave the source text out\n"
        "  --top N             Also print the N decisions that matter most\n"
        "  -h, --help          Show this help\n",
    .run = run};
REGISTER_COMMAND(report_command)
