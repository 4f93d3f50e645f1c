#include "inspect/dump_heap.h"
#include "inspect/dump_json.h"
#include "inspect/dump_text.h"
#include "support/command.h"
#include "support/memory.h"
#include "support/messages.h"
#include "support/text.h"

#include <fnmatch.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const command dump_command;

typedef struct {
  bool json;
  bool all;
  const char **patterns;
  size_t pattern_count;
} request;

/* Equality comes first, since a C++ name such as `operator[]` is not a pattern for itself. */
static bool matches(const request *wanted, const char *name) {
  for (size_t i = 0; i < wanted->pattern_count; i++)
    if (strcmp(wanted->patterns[i], name) == 0 || fnmatch(wanted->patterns[i], name, 0) == 0)
      return true;
  return false;
}

static bool is_wanted(const request *wanted, const char *name) {
  if (!wanted->pattern_count || matches(wanted, name))
    return true;
  char *full = demangle(name, true);
  char *brief = demangle(name, false);
  bool found = matches(wanted, full) || matches(wanted, brief);
  free(full);
  free(brief);
  return found;
}

static function_list choose(const request *wanted, const fb_function *const *functions,
                            size_t count) {
  const fb_function **chosen = (const fb_function **)allocate(count, sizeof(void *));
  size_t chosen_count = 0;
  for (size_t i = 0; i < count; i++)
    if (is_wanted(wanted, fb_function_identity(functions[i])->name))
      chosen[chosen_count++] = functions[i];
  return (function_list){chosen, chosen_count};
}

/* Keeps the contexts that pass through a wanted function. The caller frees the list. */
static fb_heap choose_contexts(const request *wanted, const fb_heap *whole) {
  fb_heap_context *chosen = allocate(whole->context_count, sizeof *chosen);
  fb_heap heap = *whole;
  heap.contexts = chosen;
  heap.context_count = 0;
  for (size_t i = 0; i < whole->context_count; i++) {
    const fb_heap_context *context = &whole->contexts[i];
    bool is_chosen = !wanted->pattern_count;
    for (size_t j = 0; j < context->frame_count && !is_chosen; j++)
      is_chosen = is_wanted(wanted, context->frames[j].function);
    if (is_chosen)
      chosen[heap.context_count++] = *context;
  }
  return heap;
}

static int dump(fb_profile *profile, const request *wanted) {
  const fb_function *const *functions = NULL;
  const fb_function *const *late_functions = NULL;
  const fb_function *const *stamped = NULL;
  size_t count = 0;
  size_t late_count = 0;
  size_t stamped_count = 0;
  const fb_heap *whole_heap = NULL;
  fb_error error;
  if (fb_profile_functions(profile, &functions, &count, &error) != FB_OK ||
      fb_profile_late_functions(profile, &late_functions, &late_count, &error) != FB_OK ||
      fb_profile_heap(profile, &whole_heap, &error) != FB_OK ||
      (wanted->all && fb_profile_first_runs(profile, &stamped, &stamped_count, &error) != FB_OK))
    return fail(error.message);
  function_list chosen = choose(wanted, functions, count);
  function_list late = choose(wanted, late_functions, late_count);
  function_list first_runs = choose(wanted, stamped, stamped_count);
  fb_heap heap = choose_contexts(wanted, whole_heap);

  int status = EXIT_SUCCESS;
  if (wanted->pattern_count && !chosen.count && !late.count)
    status = fail("no function matches --function; a pattern such as '*part*' matches part of a "
                  "name");
  else if (wanted->json)
    dump_json(chosen, late, first_runs, &heap);
  else
    dump_text(chosen, late, fb_profile_summary(profile), wanted->all);
  if (!wanted->json) {
    dump_heap(&heap, wanted->all);
    dump_first_runs(first_runs);
  }
  free((void *)heap.contexts);
  free((void *)first_runs.functions);
  free((void *)chosen.functions);
  free((void *)late.functions);
  return status;
}

static int parse_and_dump(int argc, char **argv, request *wanted) {
  static const struct option options[] = {{"json", no_argument, NULL, 'j'},
                                          {"all", no_argument, NULL, 'a'},
                                          {"function", required_argument, NULL, 'f'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
  for (int code; (code = getopt_long(argc, argv, ":af:h", options, NULL)) != -1;) {
    if (code == 'j')
      wanted->json = true;
    else if (code == 'a')
      wanted->all = true;
    else if (code == 'f')
      wanted->patterns[wanted->pattern_count++] = optarg;
    else
      return code == 'h' ? show_help(&dump_command) : option_error(&dump_command, code, argv);
  }
  if (optind == argc)
    return usage_error(&dump_command, "no feedback file or folder given", NULL);
  fb_profile *profile = open_profile(argv + optind, argc - optind, false);
  int status = profile ? dump(profile, wanted) : EXIT_FAILURE;
  fb_profile_close(profile);
  return status;
}

static int run(int argc, char **argv) {
  request wanted = {.patterns = (const char **)allocate((size_t)argc, sizeof(char *))};
  int status = parse_and_dump(argc, argv, &wanted);
  free((void *)wanted.patterns);
  return status;
}

static const command dump_command = {
    .name = "dump",
    .summary = "Show the counts, for people or as JSON",
    .arguments = "[--json] [--all] [--function PATTERN] PATH...",
    .help = "Shows the sum of the feedback files and folders, hottest function first, and\n"
            "then the heap by calling context.\n\n"
            "  --json                  Print every record as JSON, in order of name\n"
            "  -a, --all               Also show blocks and edges, what never ran, and the\n"
            "                          order in which functions first ran\n"
            "  -f, --function PATTERN  Only functions whose linkage name or demangled name\n"
            "                          matches this shell pattern; may be repeated\n"
            "  -h, --help              Show this help\n",
    .run = run};
REGISTER_COMMAND(dump_command)
