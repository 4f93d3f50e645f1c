/* Lists the LLVM major versions for which an instr.so has a pass library. `instr cc` uses this too,
 * to choose a Clang. */
#ifndef INSTR_PASSES_H
#define INSTR_PASSES_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#define PASS_PREFIX "pass-"
enum { MAX_PASSES = 32 };

typedef struct {
  char folder[PATH_MAX + sizeof "/instr"];
  unsigned majors[MAX_PASSES]; /* Newest first. */
  size_t count;
} pass_list;

/* Looks in instr/ beside the file that `loader` names or links to. Returns false, with errno set,
 * if there is no such file. */
bool list_passes(const char *loader, pass_list *passes);

#endif
