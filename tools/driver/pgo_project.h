/* The files of the project that `instr pgo` builds. A project has no one root, since its sources
 * and its build may be in different trees, so it is taken to be all that lies below the working
 * folder and below the folders in the build's log. */
#ifndef INSTR_DRIVER_PGO_PROJECT_H
#define INSTR_DRIVER_PGO_PROJECT_H

#include "driver/cc_log.h"

#include <sys/stat.h>

typedef struct {
  char *path;
  const char *name; /* The part of `path` after its last slash. */
  off_t size;
  bool is_executable;
} project_file;

typedef struct {
  path_list roots;
  project_file *files; /* Sorted by name. Those in hidden folders, such as .git, are left out. */
  size_t count;
} project_files;

project_files list_project(const build_log *log);
void free_project(project_files *project);

/* `path` is absolute, and has no symbolic links. */
bool is_in_project(const project_files *project, const char *path);

/* Returns the first file with this name, and sets *count to the number of them. */
const project_file *files_named(const project_files *project, const char *name, size_t *count);

#endif
