/* The log in which `instr cc` notes the files that it makes and links. It lets `instr pgo` follow
 * any build system. An entry is a letter for its kind, an absolute path, and a NUL. */
#ifndef INSTR_DRIVER_CC_LOG_H
#define INSTR_DRIVER_CC_LOG_H

#include "driver/cc_arguments.h"
#include "support/path_list.h"

/* A path is given once in each list, with symbolic links resolved if the file still exists. */
typedef struct {
  path_list outputs;
  path_list link_inputs; /* Objects, archives and shared libraries. */
  path_list folders;     /* Where the compiler ran, and where it found its inputs. */
  path_list link_notes;  /* Sentences that say how a file was linked, and why. */
  size_t compiled;       /* The number of outputs that came straight from source. */
  size_t optimised;      /* The number of those that were compiled with optimisation. */
} build_log;

/* Each prints why it failed. Many processes may append at once, and a missing log is empty. */
bool append_to_log(const char *path, const compiler_arguments *line);
bool append_outputs_to_log(const char *path, const path_list *outputs);
bool append_link_note_to_log(const char *path,
                             const char *explanation); /* It starts with a path. */
bool read_log(const char *path, build_log *log);

void free_log(build_log *log);

#endif
