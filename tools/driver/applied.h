/* Tells how much of a profile a build made use of. */
#ifndef INSTR_DRIVER_APPLIED_H
#define INSTR_DRIVER_APPLIED_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  char *feedback;
  char **build; /* Objects, archives, executables, libraries, and folders of them. */
  size_t build_count;
  double min_percent;
  bool json;
} applied_request;

/* Prints the report, and returns the exit code. */
int report_applied(const applied_request *request);

/* Accepts a number from 0 to 100, with or without a percent sign. */
bool parse_percent(const char *text, double *percent);

#endif
