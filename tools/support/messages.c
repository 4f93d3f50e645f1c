#include "support/messages.h"

#include "support/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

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

bool fail_on(const char *subject) {
  return fail_because(subject, strerror(errno));
}

void print_warning(const char *message) {
  print_message("warning", message);
}

void print_reader_warning(void *context, const char *message) {
  (void)context;
  print_warning(message);
}
