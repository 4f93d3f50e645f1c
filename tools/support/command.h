/* What the subcommands of `instr` share. */
#ifndef INSTR_SUPPORT_COMMAND_H
#define INSTR_SUPPORT_COMMAND_H

#include <instr/feedback.h>

/* EXIT_SUCCESS and EXIT_FAILURE are the other exit codes. */
enum { EXIT_USAGE = 2 };

typedef struct command {
  const char *name;
  const char *summary;
  const char *arguments;
  const char *help;
  int (*run)(int argc, char **argv); /* argv[0] is the subcommand's name. */
} command;

/* Makes a subcommand known to `instr`. The help lists them by name. */
#define REGISTER_COMMAND(definition)                                                               \
  __attribute__((constructor)) static void register_##definition(void) {                           \
    register_command(&(definition));                                                               \
  }
void register_command(const command *subcommand);

/* Gives the subcommands in order of name, and then NULL. */
const command *command_at(size_t index);

/* Each prints, then returns the exit code. `subcommand` is NULL for `instr` itself, and `subject`,
 * which is quoted after the message, may be NULL. */
int show_help(const command *subcommand);
int usage_error(const command *subcommand, const char *message, const char *subject);

/* For a '?' or ':' from getopt_long, whose option string must start with ':'. */
int option_error(const command *subcommand, int code, char **argv);

/* Warns of damaged files in folders. On failure, prints the error and returns NULL. */
fb_profile *open_profile(char **paths, int count, bool copies);

/* Counts the files with this suffix in a folder. A path that names a file counts as 1 if it has the
 * suffix, and one that cannot be read as 0. */
size_t count_files(const char *path, const char *suffix);

/* Reads a clock that never jumps. */
double seconds_now(void);

#endif
