/* The list of files that the wrappers made, by which `instr pgo` follows any build system.
 * An entry is a letter for its kind, an absolute path, and a NUL. */
#ifndef INSTR_CC_LOG_H
#define INSTR_CC_LOG_H

#include "cc_line.h"

typedef struct {
  char **paths;
  size_t count;
  size_t compiled;  /* How many of them came straight from source, */
  size_t optimised; /* and how many of those with optimisation. */
} build_log;

/* Each prints why it failed. Many processes may append at once, and a missing log is empty. */
bool append_to_log(const char *path, const compiler_line *line);
bool read_log(const char *path, build_log *log);

void free_log(build_log *log);

#endif
