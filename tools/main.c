#include "support/command.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Lists either the command to start with, or all the others. */
static void list_commands(bool first) {
  for (size_t i = 0; command_at(i); i++)
    if ((strcmp(command_at(i)->name, "pgo") == 0) == first)
      printf("  %-17s%s\n", command_at(i)->name, command_at(i)->summary);
}

static int show_commands(void) {
  puts("Usage: instr COMMAND [OPTION...] PATH...\n\n"
       "Makes a C or C++ program faster by learning from a typical run. Start with 'instr pgo',\n"
       "which takes a project as it is:\n\n"
       "    instr pgo --build './configure && make' --train './app typical.txt'\n\n"
       "Commands:");
  list_commands(true);
  list_commands(false);
  puts("\nA PATH is a feedback file or a folder of them.\n\n"
       "Options:\n"
       "  -h, --help  Show this help, or after a command, that command's\n"
       "  --version   Show the version\n\n"
       "Exit codes: 0 success, 1 a file could not be read or written, 2 a wrong command line.");
  return EXIT_SUCCESS;
}

static int dispatch(int argc, char **argv) {
  if (argc < 2)
    return usage_error(NULL, "no command given", NULL);
  const char *word = argv[1];
  if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
    return show_commands();
  if (strcmp(word, "--version") == 0) {
    puts("instr " INSTR_VERSION);
    return EXIT_SUCCESS;
  }
  for (size_t i = 0; command_at(i); i++)
    if (strcmp(word, command_at(i)->name) == 0)
      return command_at(i)->run(argc - 1, argv + 1);
  return usage_error(NULL, word[0] == '-' ? "unknown option" : "unknown command", word);
}

/* Reports a failure to write standard output. A closed pipe is none: `head`, for one, closes it
 * early. */
static int finish_output(int status) {
  if ((fflush(stdout) == 0 && !ferror(stdout)) || errno == EPIPE)
    return status;
  fprintf(stderr, "instr: error: standard output: %s\n", strerror(errno));
  return EXIT_FAILURE;
}

int main(int argc, char **argv) {
  /* Without these signals, such writes simply fail, so the partial file can be removed. */
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  return finish_output(dispatch(argc, argv));
}
