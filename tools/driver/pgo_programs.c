#include "driver/pgo_programs.h"

#include "driver/object_files.h"
#include "driver/pgo_aside.h"
#include "driver/pgo_leftovers.h"
#include "support/memory.h"
#include "support/messages.h"
#include "support/scratch_file.h"

#include <fcntl.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <unistd.h>

static void add_if_new(path_list *programs, const char *path, struct timespec since) {
  if (!is_older_than(path, since) && is_linked_file(path))
    append_path(programs, path);
}

/* The log lacks the copies that the build made of its programs. */
static path_list programs_made_since(const project_builder *builder, struct timespec since) {
  path_list programs = {0};
  build_log log;
  if (read_log(builder->work->log, &log)) {
    project_files project = list_project(&log);
    for (size_t i = 0; i < project.count; i++) {
      char *path = realpath(project.files[i].path, NULL);
      if (path && is_in_project(&project, path))
        add_if_new(&programs, path, since);
      free(path);
    }
    for (size_t i = 0; i < log.outputs.count; i++)
      add_if_new(&programs, log.outputs.paths[i], since);
    free_project(&project);
  }
  free_log(&log);
  sort_paths(&programs);
  return programs;
}

static off_t size_of_log(const project_builder *builder) {
  struct stat status;
  return stat(builder->work->log, &status) == 0 ? status.st_size : 0;
}

run_result run_and_find_programs(const project_builder *builder, const char *line, run_setup setup,
                                 path_list *programs) {
  program_watch watch = watch_files(programs_made_since(builder, builder->start));
  off_t logged = size_of_log(builder);
  run_result result = run_in_shell(line, setup);
  *programs = finish_watch(&watch);
  if (size_of_log(builder) != logged)
    free_paths(programs);
  return result;
}

static bool copy_bytes(int to, int from, off_t offset, off_t size) {
  for (off_t end = offset + size; offset < end;)
    if (sendfile(to, from, &offset, (size_t)(end - offset)) <= 0)
      return false;
  return true;
}

static bool save_program(int to, const char *path, struct stat *status) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  bool is_saved = (file >= 0 && fstat(file, status) == 0) || fail_on(path);
  is_saved = is_saved && (copy_bytes(to, file, 0, status->st_size) || fail_on(choose_tmpdir()));
  if (file >= 0)
    close(file);
  return is_saved;
}

bool save_build(const path_list *programs, saved_build *saved) {
  int file = open_scratch_file();
  if (file < 0)
    return false;
  *saved = (saved_build){programs, allocate(programs->count, sizeof(struct stat)), file, 0};
  for (size_t i = 0; i < programs->count; i++)
    if (!save_program(file, programs->paths[i], &saved->statuses[i]))
      return false;
  return hash_scratch_file(file, &saved->hash);
}

void free_saved_build(saved_build *saved) {
  if (saved->programs)
    close(saved->file);
  free(saved->statuses);
  *saved = (saved_build){0};
}

/* Where a file's pages lie in memory changes its speed. A new copy for each run makes that noise,
 * where a kept one would make it a lasting difference between two builds. */
static bool place_program(const char *path, const struct stat *status, int from, off_t offset) {
  char *aside = name_when_aside(path);
  struct stat replaced;
  if (stat(path, &replaced) != 0 && stat(aside, &replaced) != 0)
    replaced = *status;
  free(aside);
  unlink(path);
  int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR);
  bool is_placed = (file >= 0 && copy_bytes(file, from, offset, status->st_size) &&
                    fchmod(file, status->st_mode & ACCESSPERMS) == 0 &&
                    futimens(file, (struct timespec[]){replaced.st_atim, replaced.st_mtim}) == 0) ||
                   fail_on(path);
  if (file >= 0)
    close(file);
  return is_placed;
}

bool place_build(const saved_build *saved) {
  off_t offset = 0;
  for (size_t i = 0; i < saved->programs->count; offset += saved->statuses[i++].st_size)
    if (!place_program(saved->programs->paths[i], &saved->statuses[i], saved->file, offset))
      return false;
  return true;
}
