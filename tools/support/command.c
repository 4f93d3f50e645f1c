#include "support/command.h"

#include "support/folder.h"
#include "support/memory.h"
#include "support/messages.h"
#include "support/text.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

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

const command *command_at(size_t index) {
  return index < command_count ? commands[index] : NULL;
}

int show_help(const command *subcommand) {
  printf("Usage: instr %s %s\n\n%s", subcommand->name, subcommand->arguments, subcommand->help);
  return EXIT_SUCCESS;
}

int usage_error(const command *subcommand, const char *message, const char *subject) {
  fprintf(stderr, "instr: error: %s", message);
  if (subject) {
    fputs(" '", stderr);
    print_text(stderr, subject);
    fputc('\'', stderr);
  }
  fprintf(stderr, "\nTry 'instr %s%s--help'.\n", subcommand ? subcommand->name : "",
          subcommand ? " " : "");
  return EXIT_USAGE;
}

int option_error(const command *subcommand, int code, char **argv) {
  /* Within a group of options such as -xy, optind has not yet advanced, so the letter comes from
   * optopt. */
  char letter[] = {'-', (char)optopt, '\0'};
  const char *word = argv[optind - 1];
  const char *option = optopt && strncmp(word, "--", 2) != 0 ? letter : word;
  return usage_error(subcommand, code == ':' ? "a value must follow" : "unknown option", option);
}

fb_profile *open_profile(char **paths, int count, bool copies) {
  fb_options options = {.size = sizeof options, .copies = copies, .warn = print_reader_warning};
  fb_profile *profile = NULL;
  fb_error error;
  if (fb_profile_open((const char *const *)paths, (size_t)count, &options, &profile, &error))
    fail(error.message);
  return profile;
}

size_t count_files(const char *path, const char *suffix) {
  fb_listing listing;
  if (fb_list_folder(path, suffix, &listing))
    return 0;
  size_t count = listing.is_folder ? listing.count : fb_has_suffix(path, suffix);
  fb_listing_free(&listing);
  return count;
}

double seconds_now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}
