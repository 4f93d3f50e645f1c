/* Errors and warnings on standard error. Bytes that are unsafe to show are escaped. */
#ifndef INSTR_SUPPORT_MESSAGES_H
#define INSTR_SUPPORT_MESSAGES_H

#include <stdbool.h>

/* Prints "instr: error: MESSAGE", and returns EXIT_FAILURE. */
int fail(const char *message);

/* Prints "instr: error: SUBJECT: CAUSE", and returns false. */
bool fail_because(const char *subject, const char *cause);

/* The same, with the text of errno as the cause. */
bool fail_on(const char *subject);

void print_warning(const char *message);

/* The same, in the form of the reader's `warn` callback. It ignores `context`. */
void print_reader_warning(void *context, const char *message);

#endif
