#include "driver/applied.h"

#include "abi/counters_abi.h"
#include "analysis/records.h"
#include "driver/applied_scan.h"
#include "support/command.h"
#include "support/count.h"
#include "support/json.h"
#include "support/memory.h"
#include "support/messages.h"
#include "support/text.h"

#include <getopt.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>

static const command applied_command;

enum { LOSSES_SHOWN = 10 };

typedef struct {
  /* The best note about it. It comes first, so that a note can be the key of a search. */
  applied_note best;
  const fb_identity *identity;
  uint64_t executions;
} trained_function;

typedef struct {
  trained_function *functions; /* Only those that ran in training. */
  size_t count;
} trained_list;

typedef struct {
  uint64_t executions;
  uint64_t functions;
} portion;

typedef struct {
  uint64_t total;
  portion exact, matched, lost;
} totals;

static int by_note(const void *left_item, const void *right_item) {
  const applied_note *left = left_item;
  const applied_note *right = right_item;
  int order = fb_compare_numbers(left->key, right->key);
  order = order ? order : fb_compare_numbers(left->checksum, right->checksum);
  return order ? order : fb_compare_numbers(left->unit, right->unit);
}

static uint64_t key_of(const fb_identity *identity) {
  char *label = concat(identity->name, " ", identity->position.file, NULL);
  size_t size = strlen(label) + 1;
  label[strlen(identity->name)] = '\0';
  uint64_t key = instr_name_id(label, size);
  free(label);
  return key;
}

static trained_list list_trained(const fb_function *const *functions, size_t count) {
  trained_list list = {.functions = allocate(count, sizeof *list.functions)};
  for (size_t i = 0; i < count; i++) {
    const fb_identity *identity = fb_function_identity(functions[i]);
    uint64_t executions = block_executions(functions[i]);
    if (executions)
      list.functions[list.count++] = (trained_function){
          .best = {.key = key_of(identity), .checksum = identity->checksum, .unit = identity->unit},
          .identity = identity,
          .executions = executions};
  }
  qsort(list.functions, list.count, sizeof *list.functions, by_note);
  return list;
}

static void take_note(void *context, const applied_note *note) {
  const trained_list *list = context;
  applied_note *best =
      bsearch(note, list->functions, list->count, sizeof *list->functions, by_note);
  if (best && (note->state > best->state || note->permille > best->permille))
    *best = *note;
}

static uint64_t lost_of(const trained_function *function) {
  uint64_t share = ALL_KEPT - function->best.permille;
  return function->executions / ALL_KEPT * share +
         function->executions % ALL_KEPT * share / ALL_KEPT;
}

static int by_loss(const void *left_item, const void *right_item) {
  int order = fb_compare_numbers(lost_of(right_item), lost_of(left_item));
  return order ? order : by_note(left_item, right_item);
}

static totals add_up(const trained_list *list) {
  totals sums = {0};
  for (size_t i = 0; i < list->count; i++) {
    const trained_function *function = &list->functions[i];
    match_state state = function->best.state;
    portion *own = state == EXACT ? &sums.exact : state == MATCHED ? &sums.matched : &sums.lost;
    own->functions++;
    own->executions = fb_add_counts(own->executions, function->executions - lost_of(function));
    sums.lost.executions = fb_add_counts(sums.lost.executions, lost_of(function));
    sums.total = fb_add_counts(sums.total, function->executions);
  }
  return sums;
}

static double percent_of(uint64_t part, const totals *sums) {
  return (double)(100.0L * part / sums->total);
}

static const char *reason_for(const trained_function *function) {
  return function->best.state == MATCHED    ? "partly matched"
         : function->best.state == NO_MATCH ? "no longer matches"
                                            : "not in the build";
}

static void print_portion(const char *label, portion part, const totals *sums) {
  printf("  %5.1f%%  %s (%llu function%s)\n", percent_of(part.executions, sums), label,
         (unsigned long long)part.functions, part.functions == 1 ? "" : "s");
}

static void print_report(const trained_list *list, const totals *sums) {
  puts("Of the block executions in training:");
  print_portion("applied exactly", sums->exact, sums);
  print_portion("matched after edits", sums->matched, sums);
  print_portion("lost", sums->lost, sums);
  if (sums->lost.executions)
    puts("Hottest losses:");
  for (size_t i = 0; i < list->count && i < LOSSES_SHOWN && lost_of(&list->functions[i]); i++) {
    const trained_function *function = &list->functions[i];
    char *name = demangle(function->identity->name, true);
    printf("  %5.1f%%  ", percent_of(lost_of(function), sums));
    print_text(stdout, name);
    fputs("  ", stdout);
    print_text(stdout, function->identity->position.file);
    printf(":%u  %s\n", function->identity->position.line, reason_for(function));
    free(name);
  }
}

static void write_share(json_writer *json, uint64_t executions, const totals *sums) {
  char text[32];
  snprintf(text, sizeof text, "%.6g", percent_of(executions, sums));
  write_unsigned(json, "count", executions);
  write_literal(json, "percent", text);
}

static void write_portion(json_writer *json, const char *key, portion part, const totals *sums) {
  write_break(json);
  write_open(json, key, '{');
  write_share(json, part.executions, sums);
  write_unsigned(json, "functions", part.functions);
  write_close(json, '}');
}

static void write_report(const trained_list *list, const totals *sums) {
  json_writer json = {0};
  write_open(&json, NULL, '{');
  write_unsigned(&json, "total", sums->total);
  write_portion(&json, "exact", sums->exact, sums);
  write_portion(&json, "matched", sums->matched, sums);
  write_portion(&json, "lost", sums->lost, sums);
  write_break(&json);
  write_open(&json, "losses", '[');
  for (size_t i = 0; i < list->count && lost_of(&list->functions[i]); i++) {
    const trained_function *function = &list->functions[i];
    write_break(&json);
    write_open(&json, NULL, '{');
    write_string(&json, "name", function->identity->name);
    write_string(&json, "file", function->identity->position.file);
    write_unsigned(&json, "line", function->identity->position.line);
    write_share(&json, lost_of(function), sums);
    write_string(&json, "reason", reason_for(function));
    write_close(&json, '}');
  }
  write_close(&json, ']');
  write_close(&json, '}');
  putchar('\n');
}

static int check_minimum(const totals *sums, double min_percent) {
  double applied = percent_of(sums->total - sums->lost.executions, sums);
  if (applied >= min_percent)
    return EXIT_SUCCESS;
  /* The share is rounded down, so that the message never says "100% is less than 100%". */
  char message[96];
  snprintf(message, sizeof message, "%.2f%% of the counts applied, which is less than %g%%",
           (double)(int)(applied * 100) / 100, min_percent);
  fflush(stdout);
  return fail(message);
}

static int report_on(trained_list *list, const applied_request *request) {
  if (!list->count)
    return fail("nothing ran in this feedback");
  applied_scan scan = {.take = take_note, .context = list};
  for (size_t i = 0; i < request->build_count; i++)
    if (!scan_build(&scan, request->build[i]))
      return EXIT_FAILURE;
  if (!scan.noted_files && scan.bitcode_files)
    return fail("LTO objects tell what applied only once linked; name the executable or library");
  if (!scan.noted_files)
    print_warning("no file of the build has a record of using feedback");

  qsort(list->functions, list->count, sizeof *list->functions, by_loss);
  totals sums = add_up(list);
  (request->json ? write_report : print_report)(list, &sums);
  return check_minimum(&sums, request->min_percent);
}

int report_applied(const applied_request *request) {
  fb_profile *profile = open_profile((char *[]){request->feedback}, 1, false);
  if (!profile)
    return EXIT_FAILURE;
  const fb_function *const *functions = NULL;
  size_t count = 0;
  fb_error error;
  int status = EXIT_FAILURE;
  if (fb_profile_functions(profile, &functions, &count, &error) == FB_OK) {
    trained_list list = list_trained(functions, count);
    status = report_on(&list, request);
    free(list.functions);
  } else {
    fail(error.message);
  }
  fb_profile_close(profile);
  return status;
}

bool parse_percent(const char *text, double *percent) {
  char *end = NULL;
  *percent = strtod(text, &end);
  return end != text && (!*end || strcmp(end, "%") == 0) && *percent >= 0 && *percent <= 100;
}

static int run(int argc, char **argv) {
  static const struct option options[] = {{"min", required_argument, NULL, 'm'},
                                          {"json", no_argument, NULL, 'j'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
  applied_request request = {0};
  for (int code; (code = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
    if (code == 'j')
      request.json = true;
    else if (code != 'm')
      return code == 'h' ? show_help(&applied_command) : option_error(&applied_command, code, argv);
    else if (!parse_percent(optarg, &request.min_percent))
      return usage_error(&applied_command, "--min takes a number from 0 to 100, not", optarg);
  }
  if (argc - optind < 2)
    return usage_error(&applied_command, "name the feedback, and then the build", NULL);
  request.feedback = argv[optind];
  request.build = argv + optind + 1;
  request.build_count = (size_t)(argc - optind - 1);
  return report_applied(&request);
}

static const command applied_command = {
    .name = "applied",
    .summary = "Tell how much of the feedback a build used",
    .arguments = "[--min PERCENT] [--json] FEEDBACK BUILD...",
    .help = "Tells what share of the block executions in FEEDBACK applied exactly, was matched\n"
            "after edits, or was lost, and names the hottest losses. Each BUILD is an object\n"
            "file, archive, executable or library that was compiled with use=, or a folder.\n\n"
            "  --min PERCENT  Exit with 1 if less than this was applied or matched\n"
            "  --json         Print JSON, with every loss\n"
            "  -h, --help     Show this help\n",
    .run = run};
REGISTER_COMMAND(applied_command)
