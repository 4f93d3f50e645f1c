/* Reads the source files of a report. */
#ifndef INSTR_REPORT_SOURCES_H
#define INSTR_REPORT_SOURCES_H

#include "report/subject.h"

typedef struct source {
  char *text; /* NULL if it could not be read. Every line ends in \n, or in the final NUL. */
  size_t *line_starts;
  size_t line_count;
  bool is_newer;
  char *problem;  /* Why it could not be read. */
  char *mismatch; /* The first sign that it has changed. */
} source;

/* Returns an item for each of the graph's files. */
source *check_sources(const report_subject *subject);

/* Accepts NULL. */
void free_sources(source *sources, size_t count);

#endif
