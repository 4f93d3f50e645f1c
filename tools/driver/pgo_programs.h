/* Lets several builds take turns in one project, by saving and replacing their programs. Shared
 * libraries count as programs. Each function prints why it failed. */
#ifndef INSTR_DRIVER_PGO_PROGRAMS_H
#define INSTR_DRIVER_PGO_PROGRAMS_H

#include "driver/pgo_build.h"
#include "driver/pgo_shell.h"

#include <stdint.h>
#include <sys/stat.h>

/* Runs a command, and finds the programs from the latest build that it uses. It finds none if the
 * command makes programs itself, as builds could not then take turns. */
run_result run_and_find_programs(const project_builder *builder, const char *line, run_setup setup,
                                 path_list *programs);

/* It holds nothing while `programs` is NULL. */
typedef struct {
  const path_list *programs;
  struct stat *statuses;
  int file; /* It has no name, and holds one program after another. */
  uint64_t hash;
} saved_build;

/* The list must outlive *saved, which the caller frees even after a failure. */
bool save_build(const path_list *programs, saved_build *saved);
void free_saved_build(saved_build *saved);

/* Puts new copies of the programs in the project. They get the times of the files that they
 * replace, or that were set aside for them, so that a build system sees no change. */
bool place_build(const saved_build *saved);

#endif
