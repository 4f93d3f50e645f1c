#include "driver/pgo_project.h"

#include "driver/object_files.h"
#include "support/dynamic_array.h"
#include "support/memory.h"

#include <fts.h>
#include <libiberty/libiberty.h>
#include <string.h>

bool is_in_project(const project_files *project, const char *path) {
  for (size_t i = 0; i < project->roots.count; i++) {
    size_t length = strlen(project->roots.paths[i]);
    if (strncmp(path, project->roots.paths[i], length) == 0 &&
        (path[length] == '/' || !path[length]))
      return true;
  }
  return false;
}

static void find_roots(project_files *project, const build_log *log) {
  path_list folders = {0};
  char *working = realpath(".", NULL);
  if (working)
    append_path(&folders, working);
  free(working);
  for (size_t i = 0; i < log->folders.count; i++)
    append_path(&folders, log->folders.paths[i]);
  for (size_t i = 0; i < log->outputs.count; i++) {
    const char *output = log->outputs.paths[i];
    if (is_compiled_file(output) && lbasename(output) - output > 1)
      APPENDED(folders.paths, folders.count) =
          xstrndup(output, (size_t)(lbasename(output) - output - 1));
  }
  /* A folder sorts before those below it. The root would take in all of the system. */
  sort_paths(&folders);
  for (size_t i = 0; i < folders.count; i++)
    if (strcmp(folders.paths[i], "/") != 0 && !is_in_project(project, folders.paths[i]))
      append_path(&project->roots, folders.paths[i]);
  free_paths(&folders);
}

/* libtool keeps its objects and programs in .libs. */
static bool is_hidden_folder(const FTSENT *entry) {
  return entry->fts_info == FTS_D && entry->fts_level > FTS_ROOTLEVEL &&
         entry->fts_name[0] == '.' && strcmp(entry->fts_name, ".libs") != 0;
}

static void add_files_below(project_files *project, char *root) {
  FTS *walk = checked(fts_open((char *[]){root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL));
  for (FTSENT *entry; (entry = fts_read(walk));) {
    if (is_hidden_folder(entry))
      fts_set(walk, entry, FTS_SKIP);
    if (entry->fts_info != FTS_F && entry->fts_info != FTS_SL)
      continue;
    char *path = xstrdup(entry->fts_path);
    APPENDED(project->files, project->count) = (project_file){
        .path = path,
        .name = lbasename(path),
        .size = entry->fts_statp->st_size,
        .is_executable = entry->fts_info == FTS_F && entry->fts_statp->st_mode & S_IXUSR};
  }
  fts_close(walk);
}

static int by_name(const void *left, const void *right) {
  return strcmp(((const project_file *)left)->name, ((const project_file *)right)->name);
}

project_files list_project(const build_log *log) {
  project_files project = {0};
  find_roots(&project, log);
  for (size_t i = 0; i < project.roots.count; i++)
    add_files_below(&project, project.roots.paths[i]);
  sort_items(project.files, project.count, sizeof(project_file), by_name);
  return project;
}

const project_file *files_named(const project_files *project, const char *name, size_t *count) {
  project_file key = {.name = name};
  const project_file *first =
      project->count ? bsearch(&key, project->files, project->count, sizeof key, by_name) : NULL;
  while (first && first > project->files && by_name(first - 1, &key) == 0)
    first--;
  for (*count = 0; first && first + *count < project->files + project->count; ++*count)
    if (by_name(first + *count, &key) != 0)
      break;
  return first;
}

void free_project(project_files *project) {
  for (size_t i = 0; i < project->count; i++)
    free(project->files[i].path);
  free(project->files);
  free_paths(&project->roots);
}
