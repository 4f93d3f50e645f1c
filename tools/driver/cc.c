/* `instr cc` and `instr c++`. They take their mode from the command line alone, never from the
 * environment, so that a compiler cache in front of them sees all that shapes the object. */
#include "driver/cc_arguments.h"
#include "driver/cc_log.h"
#include "driver/cc_toolchain.h"
#include "support/command.h"
#include "support/memory.h"
#include "support/messages.h"

#include <libiberty/libiberty.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const command cc_command;
static const command cxx_command;

enum { MAX_ADDED_WORDS = 16 };

typedef struct {
  char **words; /* Owned, and ended by NULL. */
  size_t count;
} word_list;

typedef struct {
  const char *clang;
  const char *log;
  bool plain;
  /* A program name, which is ignored, and then the words that are meant for Clang. */
  word_list line;
} request;

static void add_joined(word_list *list, const char *first, const char *second) {
  list->words[list->count++] = concat(first, second, NULL);
}

static void add(word_list *list, const char *word) {
  add_joined(list, word, "");
}

static word_list make_list(size_t capacity) {
  return (word_list){.words = (char **)allocate(capacity + 1, sizeof(char *))};
}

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
  add(&wanted->line, argv[0]);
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
    else if (strcmp(word, "--plain") == 0)
      wanted->plain = true;
    else
      add(&wanted->line, word);
    if (value && !*value)
      return usage_error(self, "a value must follow", word);
  }
  return EXIT_SUCCESS;
}

/* Adds the runtime to a link. Whether the objects were instrumented is not known here, so
 * --as-needed lets the linker drop the runtime if none of them uses it. That works only if the
 * library comes after the inputs, which it cannot if they follow `--`. */
static void add_runtime(word_list *list, const toolchain *tools, const compiler_arguments *line,
                        bool after_inputs) {
  char *folder = concat(tools->prefix, line->is_32_bit ? "/lib32" : "/lib", NULL);
  add_joined(list, "-L", folder);
  /* A static PIE that has a run path crashes as it starts. */
  if (!line->is_static) {
    add(list, "-Xlinker");
    add_joined(list, "-rpath=", folder);
  }
  add(list, after_inputs ? "-Wl,--push-state,--as-needed" : "-Wl,--push-state,--no-as-needed");
  add(list, "-linstr");
  add(list, "-Wl,--pop-state");
  free(folder);
}

static word_list make_command(const request *wanted, const toolchain *tools,
                              const compiler_arguments *line, bool cxx) {
  word_list list = make_list(wanted->line.count + MAX_ADDED_WORDS);
  add(&list, tools->clang);
  if (cxx)
    add(&list, "--driver-mode=g++");
  bool with_plugin = !wanted->plain && !line->is_probe;
  if (with_plugin) {
    /* Clang would call these flags unused when it only assembles. */
    add(&list, "--start-no-unused-arguments");
    add_joined(&list, "-fplugin=", tools->plugin);
    /* Clang runs only pass plugins on LLVM IR. */
    if (line->has_ir_input)
      add_joined(&list, "-fpass-plugin=", tools->plugin);
    for (char **at = wanted->line.words + 1; *at && strcmp(*at, "--") != 0; at++)
      if (is_plugin_flag(*at))
        add(&list, *at);
    add(&list, "--end-no-unused-arguments");
  }
  char **at = wanted->line.words + 1;
  for (; *at && strcmp(*at, "--") != 0; at++)
    if (!is_plugin_flag(*at))
      add(&list, *at);
  /* A build system's test program gets the runtime too, as it may link an instrumented library. The
   * exception is a verbose link: libtool and CMake read its libraries, and would add the runtime to
   * every later link. */
  if (line->links && !wanted->plain && !line->uses_feedback &&
      !(line->is_probe && line->is_verbose))
    add_runtime(&list, tools, line, !*at);
  for (; *at; at++)
    add(&list, *at);
  return list;
}

/* Replaces this process with Clang. It returns only if that fails. */
static void become_clang(const request *wanted, const toolchain *tools, bool cxx) {
  compiler_arguments line = read_compiler_arguments(wanted->line.words);
  if (!wanted->log || line.is_probe || append_to_log(wanted->log, &line)) {
    word_list list = make_command(wanted, tools, &line, cxx);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    execv(tools->clang, list.words);
    fail_on(tools->clang);
    freeargv(list.words);
  }
  free_compiler_arguments(&line);
}

static int run(int argc, char **argv) {
  const command *self = strcmp(argv[0], cxx_command.name) == 0 ? &cxx_command : &cc_command;
  if (argc == 2 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0))
    return show_help(self);
  request wanted = {.line = make_list((size_t)argc)};
  int status = read_request(self, argv, &wanted);
  if (status == EXIT_SUCCESS) {
    toolchain tools;
    if (find_toolchain(wanted.clang, &tools))
      become_clang(&wanted, &tools, self == &cxx_command);
    free_toolchain(&tools);
    status = EXIT_FAILURE;
  }
  freeargv(wanted.line.words);
  return status;
}

#define ARGUMENTS "[--create DIR | --use PATH] [OPTION...] CLANG-ARGUMENT..."
#define HELP                                                                                       \
  "Runs the Clang that the plugin was built for, with the plugin, and with the runtime when it\n"  \
  "links. It instruments unless --use is given. The test programs of Autoconf, CMake and Meson\n"  \
  "are compiled without the plugin. Other arguments go to Clang.\n\n"                              \
  "  --create DIR     Make the program write its feedback to DIR (default: instr-feedback)\n"      \
  "  --use PATH       Optimise with this feedback file or folder; may repeat\n"                    \
  "  --plain          Leave out the plugin and the runtime\n"                                      \
  "  --clang PROGRAM  Run this Clang\n"                                                            \
  "  --log FILE       Add the name of each output to FILE, as 'instr pgo' needs\n"                 \
  "  -h, --help       Show this help, if it is the only argument\n"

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
