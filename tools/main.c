#include "command.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const command **commands;
static size_t command_count;

void register_command(const command *subcommand) {
  commands =
      (const command **)checked(realloc((void *)commands, (command_count + 1) * sizeof *commands));
  size_t at = command_count++;
  for (; at > 0 && strcmp(commands[at - 1]->name, subcommand->name) > 0; at--)
    commands[at] = commands[at - 1];
  commands[at] = subcommand;
}

static int show_commands(void) {
  puts("Usage: instr COMMAND [OPTION...] PATH...\n\n"
       "Works with the feedback that instrumented programs write.\n"
       "A PATH is a feedback file or a folder of them.\n\n"
       "Commands:");
  for (size_t i = 0; i < command_count; i++)
    printf("  %-13s%s\n", commands[i]->name, commands[i]->summary);
  puts("\nOptions:\n"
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
  for (size_t i = 0; i < command_count; i++)
    if (strcmp(word, commands[i]->name) == 0)
      return commands[i]->run(argc - 1, argv + 1);
  return usage_error(NULL, word[0] == '-' ? "unknown option" : "unknown command", word);
}

/* A reader that has seen enough, as `head` soon has, is no failure. */
static int finish_output(int status) {
  if ((fflush(stdout) == 0 && !ferror(stdout)) || errno == EPIPE)
    return status;
  fprintf(stderr, "instr: error: standard output: %s\n", strerror(errno));
  return EXIT_FAILURE;
}

int main(int argc, char **argv) {
  /* Let these come back as failed writes, so that a partial file is removed. */
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  return finish_output(dispatch(argc, argv));
}
