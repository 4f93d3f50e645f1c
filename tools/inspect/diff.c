#include "abi/counters_abi.h"
#include "analysis/outcomes.h"
#include "analysis/records.h"
#include "inspect/diff_compare.h"
#include "support/command.h"
#include "support/json.h"
#include "support/messages.h"
#include "support/text.h"
#include "trace/waste_diff.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>

static const command diff_command;

enum { USUAL_TOP = 10 };

static void print_place(const fb_function *function, fb_position position) {
  char *name = demangle(fb_function_identity(function)->name, true);
  print_text(stdout, name);
  free(name);
  if (position.line) {
    fputs("  ", stdout);
    print_text(stdout, position.file);
    printf(":%" PRIu32, position.line);
  }
  if (position.column)
    printf(":%" PRIu32, position.column);
  putchar('\n');
}

static void print_function(const function_difference *item) {
  printf("  %6.2f%%", 100 * item->difference);
  for (int side = 0; side < SIDES; side++)
    if (item->function[side])
      printf(" %6.2f%%", 100 * item->share[side]);
    else
      printf(" %7s", "absent");
  fputs("  ", stdout);
  print_place(either_function(item), fb_function_identity(either_function(item))->position);
}

static void print_branch(const branch_difference *item) {
  fputs("  ", stdout);
  print_place(item->function, item->site->position);
  char *outcome = outcome_label(item->kind, item->record, item->outcome);
  printf("    %s, ", decision_label(item->kind, item->site));
  print_text(stdout, outcome);
  free(outcome);
  for (int side = 0; side < SIDES; side++)
    printf("%s %.1f%% of %" PRIu64 " in %c", side ? "," : ":",
           100 * (double)item->count[side] / (double)item->total[side], item->total[side],
           'A' + side);
  putchar('\n');
}

static void print_comparison(const comparison *result) {
  printf("Overlap: %.2f%%\n", 100 * result->overlap);
  for (int side = 0; side < SIDES; side++)
    printf("%.2f%% of %c's counts are on paths that %c never took\n", 100 * result->unique[side],
           'A' + side, 'B' - side);
  if (result->changed_count)
    printf("Functions whose code differs: %zu\n", result->changed_count);
  if (result->function_count)
    puts("\nFunctions that differ most, by the overlap that they lose:\n"
         "     lost    of A    of B");
  for (size_t i = 0; i < result->function_count && !ferror(stdout); i++)
    print_function(&result->functions[i]);
  if (result->branch_count)
    puts("\nBranches that differ most:");
  for (size_t i = 0; i < result->branch_count && !ferror(stdout); i++)
    print_branch(&result->branches[i]);
}

static void write_function(json_writer *json, const function_difference *item) {
  const fb_identity *identity = fb_function_identity(either_function(item));
  write_break(json);
  write_open(json, NULL, '{');
  write_string(json, "name", identity->name);
  write_string(json, "file", identity->position.file);
  write_unsigned(json, "line", identity->position.line);
  write_real(json, "difference", item->difference);
  for (int side = 0; side < SIDES; side++) {
    if (!item->function[side]) {
      write_literal(json, side ? "b" : "a", "null");
      continue;
    }
    write_open(json, side ? "b" : "a", '{');
    write_real(json, "share", item->share[side]);
    write_unsigned(json, "invoke", fb_function_invocations(item->function[side]));
    write_close(json, '}');
  }
  write_close(json, '}');
}

static void write_branch(json_writer *json, const branch_difference *item) {
  write_break(json);
  write_open(json, NULL, '{');
  write_string(json, "function", fb_function_identity(item->function)->name);
  write_string(json, "file", item->site->position.file);
  write_unsigned(json, "line", item->site->position.line);
  write_unsigned(json, "column", item->site->position.column);
  write_string(json, "kind", decision_label(item->kind, item->site));
  write_real(json, "distance", item->distance);
  write_real(json, "weight", item->weight);
  write_owned_string(json, "outcome", outcome_label(item->kind, item->record, item->outcome));
  for (int side = 0; side < SIDES; side++) {
    write_open(json, side ? "b" : "a", '{');
    write_unsigned(json, "count", item->count[side]);
    write_unsigned(json, "total", item->total[side]);
    write_close(json, '}');
  }
  write_close(json, '}');
}

static void write_comparison(json_writer *json, const comparison *result) {
  write_real(json, "overlap", result->overlap);
  write_real(json, "only_in_a", result->unique[0]);
  write_real(json, "only_in_b", result->unique[1]);
  write_unsigned(json, "changed_functions", result->changed_count);
  write_open(json, "functions", '[');
  for (size_t i = 0; i < result->function_count; i++)
    write_function(json, &result->functions[i]);
  write_close(json, ']');
  write_open(json, "branches", '[');
  for (size_t i = 0; i < result->branch_count; i++)
    write_branch(json, &result->branches[i]);
  write_close(json, ']');
}

/* `result` is NULL if there are no counts to compare. */
static void show(const comparison *result, const waste_diff *waste, bool as_json, uint64_t top) {
  if (!as_json) {
    if (result)
      print_comparison(result);
    print_waste_diff(waste, top);
    return;
  }
  json_writer json = {0};
  write_open(&json, NULL, '{');
  if (result)
    write_comparison(&json, result);
  write_waste_diff(&json, waste, top);
  write_close(&json, '}');
  putchar('\n');
}

static int show_comparison(const function_list lists[SIDES], const waste_diff *waste, char **paths,
                           bool json, uint64_t top) {
  comparison result = compare_profiles(lists);
  if (result.total[0] == 0 || result.total[1] == 0) {
    char *message =
        formatted("%s: it counts no function entry or decision, so there is nothing to compare",
                  paths[result.total[0] != 0]);
    fail(message);
    free(message);
    return EXIT_FAILURE;
  }
  if (top && result.function_count > top)
    result.function_count = top;
  if (top && result.branch_count > top)
    result.branch_count = top;
  show(&result, waste, json, top);
  free(result.functions);
  free(result.branches);
  return EXIT_SUCCESS;
}

static int diff_counts(char **paths, const waste_diff *waste, bool json, uint64_t top) {
  fb_profile *profiles[SIDES] = {0};
  function_list lists[SIDES];
  int status = EXIT_SUCCESS;
  for (int side = 0; side < SIDES && status == EXIT_SUCCESS; side++) {
    profiles[side] = open_profile(&paths[side], 1, false);
    if (!profiles[side] ||
        !list_functions_with_lines(profiles[side], &lists[side].functions, &lists[side].count))
      status = EXIT_FAILURE;
  }
  if (status == EXIT_SUCCESS)
    status = show_comparison(lists, waste, paths, json, top);
  for (int side = 0; side < SIDES; side++)
    fb_profile_close(profiles[side]);
  return status;
}

static int diff(char **paths, bool json, uint64_t top) {
  waste_diff waste;
  int status = open_waste_diff(paths, &waste) ? EXIT_SUCCESS : EXIT_FAILURE;
  bool has_counts =
      count_files(paths[0], INSTR_FILE_SUFFIX) && count_files(paths[1], INSTR_FILE_SUFFIX);
  if (status == EXIT_SUCCESS && waste.has_any && !has_counts)
    show(NULL, &waste, json, top);
  else if (status == EXIT_SUCCESS)
    status = diff_counts(paths, &waste, json, top);
  close_waste_diff(&waste);
  return status;
}

static int run(int argc, char **argv) {
  static const struct option options[] = {{"json", no_argument, NULL, 'j'},
                                          {"top", required_argument, NULL, 'n'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
  bool json = false;
  uint64_t top = USUAL_TOP;
  for (int code; (code = getopt_long(argc, argv, ":n:h", options, NULL)) != -1;) {
    if (code == 'j')
      json = true;
    else if (code != 'n')
      return code == 'h' ? show_help(&diff_command) : option_error(&diff_command, code, argv);
    else if (!parse_decimal(optarg, '\0', &top))
      return usage_error(&diff_command, "--top takes a whole number, not", optarg);
  }
  if (argc - optind != SIDES)
    return usage_error(&diff_command, "give exactly two feedback files or folders", NULL);
  return diff(argv + optind, json, top);
}

static const command diff_command = {
    .name = "diff",
    .summary = "Show how far two profiles agree, and where they differ most",
    .arguments = "[--json] [--top N] A B",
    .help = "Compares two feedback files or folders, such as those of training and production.\n"
            "Only proportions matter, so the runs may be of any length. Dead writes, silent\n"
            "stores and redundant loads are compared too, in bytes, if both sides have them.\n\n"
            "  --json       Print JSON\n"
            "  -n, --top N  List N functions and N branches; 10 by default, and 0 for all\n"
            "  -h, --help   Show this help\n",
    .run = run};
REGISTER_COMMAND(diff_command)
