/* `instr cc` and `instr c++`. They take their mode from the command line alone, never from the
 * environment, so that a compiler cache in front of them sees all that shapes the object. */
#include "driver/cc_arguments.h"
#include "driver/cc_choices.h"
#include "driver/cc_log.h"
#include "driver/cc_lto.h"
#include "driver/cc_merge.h"
#include "driver/cc_profile_flags.h"
#include "driver/cc_toolchain.h"
#include "support/command.h"
#include "support/messages.h"

#include <libiberty/libiberty.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const command cc_command;
static const command cxx_command;
static const command clang_command;
static const command clangxx_command;

typedef struct {
  const char *clang;
  const char *log;
  const char *choice_list;
  build_choices choices;
  bool acts_as_clang; /* It instruments only if the line asks for that. */
  bool plain;
  link_options link;
  merged_feedback merged;
  /* A program name, which is ignored, and then the words that are meant for Clang. */
  word_list line;
} request;

/* If **at is the option `name`, returns its value, and otherwise NULL. It accepts `NAME=VALUE` and
 * `NAME VALUE`, and in the second case advances *at. A missing value is "". */
static const char *value_of(const char *name, char ***at) {
  size_t length = strlen(name);
  const char *word = **at;
  if (strncmp(word, name, length) != 0 || (word[length] && word[length] != '='))
    return NULL;
  if (word[length])
    return word + length + 1;
  return (*at)[1] ? *++*at : "";
}

/* getopt would not do: it reorders words and accepts abbreviations, and most words are Clang's. */
static int read_request(const command *self, char **argv, request *wanted) {
  add_word(&wanted->line, argv[0]);
  for (char **at = argv + 1; *at; at++) {
    const char *word = *at;
    const char *value = NULL;
    if ((value = value_of("--create", &at)))
      add_joined(&wanted->line, "-fplugin-arg-instr-create=", value);
    else if ((value = value_of("--use", &at)))
      add_joined(&wanted->line, "-fplugin-arg-instr-use=", value);
    else if ((value = value_of("--clang", &at)))
      wanted->clang = value;
    else if ((value = value_of("--log", &at)))
      wanted->log = value;
    else if ((value = value_of("--choices", &at)))
      wanted->choice_list = value;
    else if (strcmp(word, "--plain") == 0)
      wanted->plain = true;
    else if (strcmp(word, "--no-lto") == 0)
      wanted->link.no_lto = true;
    else if (strcmp(word, "--no-huge-pages") == 0)
      wanted->link.no_huge_pages = true;
    else if ((value = value_of("--allocator", &at)))
      wanted->link.allocator = value;
    else
      add_word(&wanted->line, word);
    if (value && !*value)
      return usage_error(self, "a value must follow", word);
  }
  if (wanted->link.allocator && !is_allocator_name(wanted->link.allocator))
    return usage_error(self, BAD_ALLOCATOR, wanted->link.allocator);
  return EXIT_SUCCESS;
}

/* Adds the runtime to a link. Whether the objects were instrumented is not known here, so
 * --as-needed lets the linker drop the runtime if none of them uses it. That works only if the
 * library comes after the inputs, which it cannot if they follow `--`. */
static void add_runtime(word_list *list, const toolchain *tools, const compiler_arguments *line,
                        bool after_inputs) {
  char *folder = runtime_folder(tools, line);
  add_joined(list, "-L", folder);
  /* A static PIE that has a run path crashes as it starts. */
  if (!line->is_static) {
    add_word(list, "-Xlinker");
    add_joined(list, "-rpath=", folder);
  }
  add_word(list, after_inputs ? "-Wl,--push-state,--as-needed" : "-Wl,--push-state,--no-as-needed");
  add_word(list, "-linstr");
  add_word(list, "-Wl,--pop-state");
  free(folder);
}

/* A build system's test program gets the runtime too, as it may link an instrumented library. The
 * exception is a verbose link: libtool and CMake read its libraries, and would add the runtime to
 * every later link. */
static bool links_runtime(const request *wanted, const compiler_arguments *line) {
  return line->links && !wanted->plain && !line->uses_feedback &&
         !(line->is_probe && line->is_verbose);
}

static word_list make_command(const request *wanted, const toolchain *tools,
                              const compiler_arguments *line, bool cxx, const lto_plan *lto) {
  word_list list = {0};
  add_word(&list, tools->clang);
  if (cxx)
    add_word(&list, "--driver-mode=g++");
  bool with_plugin = !wanted->plain && !line->is_probe;
  if (with_plugin) {
    /* Clang would call these flags unused when it only assembles. */
    add_word(&list, "--start-no-unused-arguments");
    add_joined(&list, "-fplugin=", tools->plugin);
    /* Clang runs only pass plugins on LLVM IR. */
    if (line->has_ir_input)
      add_joined(&list, "-fpass-plugin=", tools->plugin);
    add_choice_options(&list, &wanted->choices, lto->has_link_step);
    for (char **at = wanted->line.words + 1; *at && strcmp(*at, "--") != 0; at++)
      if (is_plugin_flag(*at) && !(wanted->merged.path && feedback_named_by(*at)))
        add_word(&list, *at);
    if (wanted->merged.path)
      add_joined(&list, "-fplugin-arg-instr-use=", wanted->merged.path);
    add_lto_options(&list, lto, tools, line);
    add_word(&list, "--end-no-unused-arguments");
  }
  char **at = wanted->line.words + 1;
  for (; *at && strcmp(*at, "--") != 0; at++)
    if (!is_plugin_flag(*at))
      add_word(&list, *at);
  add_chosen_level(&list, &wanted->choices, line);
  if (links_runtime(wanted, line))
    add_runtime(&list, tools, line, !*at);
  for (; *at; at++)
    add_word(&list, *at);
  return list;
}

/* Clang replaces this process, unless something is left to do after it. */
static int run_clang(const request *wanted, const toolchain *tools, const compiler_arguments *line,
                     bool cxx) {
  lto_plan lto = {0};
  if (!wanted->plain && !line->is_probe)
    lto = plan_lto(line, wanted->link);
  lto.log = wanted->log;
  signal(SIGPIPE, SIG_DFL);
  signal(SIGXFSZ, SIG_DFL);
  int status = EXIT_FAILURE;
  do {
    word_list list = make_command(wanted, tools, line, cxx, &lto);
    if (lto.objects == CODE_ONLY && !wanted->merged.path) {
      execv(tools->clang, list.words);
      fail_on(tools->clang);
    } else {
      status = exit_code_of(run_program(list.words, NULL, NULL));
    }
    freeargv(list.words);
  } while (finish_lto(&lto, line, &status));
  return status;
}

static int compile(request *wanted, const toolchain *tools, bool cxx) {
  if (!wanted->plain)
    translate_profile_flags(&wanted->line);
  compiler_arguments line = read_compiler_arguments(wanted->line.words);
  /* Clang needs no -fprofile-use in a link, so any link may be one of optimised objects. */
  if (wanted->acts_as_clang && !line.is_training && !line.uses_feedback) {
    line.uses_feedback = line.links && !line.source_count;
    wanted->plain |= !line.uses_feedback;
  }
  bool optimises = line.uses_feedback && !wanted->plain && !line.is_probe;
  /* `instr pgo`, which asks for the log, turns ccache off. */
  bool is_ready =
      (!links_runtime(wanted, &line) || check_runtime(tools, &line)) &&
      (!optimises || find_choices(wanted->choice_list, &line, !wanted->log, &wanted->choices)) &&
      (!wanted->log || line.is_probe || append_to_log(wanted->log, &line));
  if (is_ready && optimises)
    wanted->merged = merge_for_sources(wanted->line.words + 1, &line);
  int status = is_ready ? run_clang(wanted, tools, &line, cxx) : EXIT_FAILURE;
  remove_merged_feedback(&wanted->merged);
  free_paths(&wanted->choices.files);
  free_compiler_arguments(&line);
  return status;
}

static int run(int argc, char **argv) {
  bool cxx = is_among(argv[0], "*++");
  bool acts_as_clang = is_among(argv[0], "clang*");
  const command *self = acts_as_clang ? (cxx ? &clangxx_command : &clang_command)
                                      : (cxx ? &cxx_command : &cc_command);
  if (argc == 2 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0))
    return show_help(self);
  request wanted = {.acts_as_clang = acts_as_clang};
  int status = read_request(self, argv, &wanted);
  if (status == EXIT_SUCCESS) {
    toolchain tools;
    status = find_toolchain(wanted.clang, &tools) ? compile(&wanted, &tools, cxx) : EXIT_FAILURE;
    free_toolchain(&tools);
  }
  freeargv(wanted.line.words);
  return status;
}

#define ARGUMENTS "[--create DIR | --use PATH] [OPTION...] CLANG-ARGUMENT..."
#define OPTIONS                                                                                    \
  "  --create DIR     Make the program write its feedback to DIR (default: instr-feedback)\n"      \
  "  --use PATH       Optimise with this feedback file or folder; may repeat\n"                    \
  "  --no-lto         With --use, optimise one file at a time\n"                                   \
  "  --allocator=NAME\n"                                                                           \
  "                   With --use: system, mimalloc, or auto (mimalloc if allocation is hot)\n"     \
  "  --no-huge-pages  With --use, keep the program off huge pages\n"                               \
  "  --choices LIST   With --use, make these choices, such as lto=thin,level=O3 or none, and\n"    \
  "                   not those that 'instr pgo --tune' saved beside the feedback\n"               \
  "  --plain          Leave out the plugin and the runtime\n"                                      \
  "  --clang PROGRAM  Run this Clang\n"                                                            \
  "  --log FILE       Add the name of each output to FILE, as 'instr pgo' needs\n"                 \
  "  -h, --help       Show this help, if it is the only argument\n"
#define HELP                                                                                       \
  "Runs the Clang that the plugin was built for, with the plugin, and with the runtime when it\n"  \
  "links. It instruments unless --use is given, and then it optimises the whole program in\n"      \
  "the link. The test programs of Autoconf, CMake and Meson are compiled without the plugin.\n"    \
  "Clang's -fprofile-generate and -fprofile-use, and their -instr- forms, mean instr.\n"           \
  "Other arguments go to Clang.\n\n" OPTIONS

static const command cc_command = {.name = "cc",
                                   .summary = "Compile C with the plugin; use it as CC",
                                   .arguments = ARGUMENTS,
                                   .help = HELP,
                                   .run = run};
REGISTER_COMMAND(cc_command)

static const command cxx_command = {.name = "c++",
                                    .summary = "Compile C++ with the plugin; use it as CXX",
                                    .arguments = ARGUMENTS,
                                    .help = HELP,
                                    .run = run};
REGISTER_COMMAND(cxx_command)

#define AS_CLANG_HELP                                                                              \
  "The same as 'instr cc' or 'instr c++', but it instruments only if its arguments ask for "       \
  "that.\n"                                                                                        \
  "It suits a build that has its own PGO steps, or that looks for 'clang' in $CC.\n\n" OPTIONS

static const command clang_command = {.name = "clang",
                                      .summary = "Compile C in a build that has Clang's PGO flags",
                                      .arguments = "[OPTION...] CLANG-ARGUMENT...",
                                      .help = AS_CLANG_HELP,
                                      .run = run};
REGISTER_COMMAND(clang_command)

static const command clangxx_command = {.name = "clang++",
                                        .summary =
                                            "Compile C++ in a build that has Clang's PGO flags",
                                        .arguments = "[OPTION...] CLANG-ARGUMENT...",
                                        .help = AS_CLANG_HELP,
                                        .run = run};
REGISTER_COMMAND(clangxx_command)
