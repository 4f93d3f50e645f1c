#include "command.h"

#include "folder.h"
#include "text.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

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
  /* Within a group such as -xy, optind has not yet moved on. */
  char letter[] = {'-', (char)optopt, '\0'};
  const char *word = argv[optind - 1];
  const char *option = optopt && strncmp(word, "--", 2) != 0 ? letter : word;
  return usage_error(subcommand, code == ':' ? "a value must follow" : "unknown option", option);
}

static void print_message(const char *severity, const char *message) {
  fprintf(stderr, "instr: %s: ", severity);
  print_text(stderr, message);
  fputc('\n', stderr);
}

int fail(const char *message) {
  print_message("error", message);
  return EXIT_FAILURE;
}

bool fail_because(const char *subject, const char *cause) {
  char *message = formatted("%s: %s", subject, cause);
  fail(message);
  free(message);
  return false;
}

static void warn(void *context, const char *message) {
  (void)context;
  print_message("warning", message);
}

fb_profile *open_profile(char **paths, int count, bool copies) {
  fb_options options = {.size = sizeof options, .copies = copies, .warn = warn};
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

void *checked(void *memory) {
  if (!memory)
    exit(fail("out of memory"));
  return memory;
}

void *allocate(size_t count, size_t size) {
  return checked(calloc(count ? count : 1, size));
}
