#include "driver/pgo_leftovers.h"

#include "driver/object_files.h"
#include "support/dynamic_array.h"
#include "support/memory.h"
#include "support/messages.h"
#include "support/text.h"

#include <errno.h>
#include <fnmatch.h>
#include <libiberty/libiberty.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

static const char *const source_suffixes[] = {".c", ".cc", ".cpp", ".cxx", ".c++", ".C", NULL};

typedef struct {
  const finished_build *build;
  const char *path; /* Of the file being examined. */
  bool is_old;
  leftovers *found;
} examination;

bool is_older_than(const char *path, struct timespec time) {
  struct stat status;
  return stat(path, &status) == 0 &&
         (status.st_mtim.tv_sec != time.tv_sec ? status.st_mtim.tv_sec < time.tv_sec
                                               : status.st_mtim.tv_nsec < time.tv_nsec);
}

/* ---- Who compiled an object ---- */

static bool has_code(const object_file *object) {
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; object->elf && (section = elf_nextscn(object->elf, section));)
    if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR && header.sh_size)
      return true;
  return !object->elf;
}

/* Instrumented code registers with the runtime, also after it was copied, stripped or linked.
 * Optimised code may have other symbols of ours. */
static bool is_instrumented(const object_file *object) {
  static const char prefix[] = "__instr_register";
  return memmem(object->bytes, object->size, prefix, strlen(prefix)) != NULL;
}

/* Some outputs are not instrumented, such as those from assembly. An archive's member is matched by
 * its name and size, or by name alone if the build has deleted the object file. */
static bool is_logged_output(const build_log *log, const object_file *object) {
  if (!object->member) {
    char *resolved = realpath(object->path, NULL);
    bool found = resolved && has_path(&log->outputs, resolved);
    free(resolved);
    return found;
  }
  struct stat status;
  for (size_t i = 0; i < log->outputs.count; i++)
    if (strcmp(lbasename(log->outputs.paths[i]), object->member) == 0 &&
        (stat(log->outputs.paths[i], &status) != 0 || (size_t)status.st_size == object->size))
      return true;
  return false;
}

/* ---- Whether the project has its source ---- */

static bool has_source_named(const project_files *project, const char *name) {
  const char *suffix = strrchr(name, '.');
  size_t count = 0;
  for (const char *const *known = source_suffixes; suffix && *known; known++)
    if (strcmp(suffix, *known) == 0)
      files_named(project, name, &count);
  return count != 0;
}

/* Tries work.c and the like for work.o, work.c.o, or the program work. */
static bool has_source_by_stem(const project_files *project, const char *file_name) {
  char *stem = xstrndup(file_name, strcspn(file_name, "."));
  bool found = false;
  for (const char *const *suffix = source_suffixes; *suffix && !found; suffix++) {
    char *name = concat(stem, *suffix, NULL);
    found = has_source_named(project, name);
    free(name);
  }
  free(stem);
  return found;
}

typedef struct {
  const project_files *project;
  bool names_sources;
  bool found;
} source_search;

static void look_for_source(void *context, const GElf_Sym *symbol, const char *name) {
  source_search *search = context;
  if (search->found || GELF_ST_TYPE(symbol->st_info) != STT_FILE)
    return;
  search->names_sources = true;
  search->found = name && has_source_named(search->project, lbasename(name));
}

/* An ELF file names its sources in its symbol table, unless it was stripped. */
static bool has_source(const project_files *project, const object_file *object) {
  source_search search = {.project = project};
  visit_symbols(object, look_for_source, &search);
  if (search.names_sources)
    return search.found;
  return has_source_by_stem(project, object->member ? object->member : lbasename(object->path));
}

/* ---- Leftovers ---- */

/* A pattern may leave out a path's leading folders. */
static bool is_prebuilt(const finished_build *build, const char *path) {
  for (size_t i = 0; i < build->prebuilt->count; i++) {
    const char *pattern = build->prebuilt->paths[i];
    char *resolved = realpath(pattern, NULL);
    char *anywhere = resolved ? resolved : concat(*pattern == '/' ? "" : "*/", pattern, NULL);
    bool matches = fnmatch(anywhere, path, FNM_LEADING_DIR) == 0;
    free(anywhere);
    if (matches)
      return true;
  }
  return false;
}

static void add_origins_of_member(const examination *state, const object_file *member) {
  size_t count = 0;
  const project_file *files = files_named(&state->build->project, member->member, &count);
  for (size_t i = 0; i < count; i++)
    if ((size_t)files[i].size == member->size && !is_prebuilt(state->build, files[i].path) &&
        !has_path(&state->build->log.outputs, files[i].path))
      append_new_path(&state->found->with_source, files[i].path);
}

static bool examine_object(void *context, const object_file *object) {
  const examination *state = context;
  if (!has_code(object) || is_prebuilt(state->build, object->path) ||
      (!state->is_old && (is_instrumented(object) || is_logged_output(&state->build->log, object))))
    return true;
  if (!has_source(&state->build->project, object)) {
    append_new_path(&state->found->without_source, state->path);
    return true;
  }
  append_new_path(&state->found->with_source, state->path);
  if (object->member)
    add_origins_of_member(state, object);
  else /* The member of a thin archive is a file of its own. */
    append_new_path(&state->found->with_source, object->path);
  return true;
}

bool find_leftovers(const finished_build *build, const path_list *files, leftovers *found) {
  for (size_t i = 0; i < files->count; i++) {
    const char *path = files->paths[i];
    if (kind_of_file(path) == OTHER_FILE || !is_in_project(&build->project, path) ||
        is_prebuilt(build, path) || fnmatch("libinstr.*", lbasename(path), 0) == 0)
      continue;
    examination state = {build, path, is_older_than(path, build->start), found};
    if (!visit_objects(path, examine_object, &state))
      return false;
  }
  return true;
}

void free_leftovers(leftovers *found) {
  free_paths(&found->with_source);
  free_paths(&found->without_source);
}

/* ---- The programs that training runs ---- */

static void warn_of_failed_watch(void) {
  char *message =
      formatted("cannot see which programs the command runs: inotify: %s", strerror(errno));
  print_warning(message);
  free(message);
}

program_watch watch_programs(const finished_build *build) {
  path_list programs = {0};
  for (size_t i = 0; i < build->project.count; i++) {
    const project_file *file = &build->project.files[i];
    if ((!file->is_executable && fnmatch("*.so", file->name, 0) != 0) ||
        kind_of_file(file->path) != ELF_FILE)
      continue;
    char *path = realpath(file->path, NULL);
    if (path && !has_path(&build->log.outputs, path) && !has_path(&build->log.link_inputs, path))
      append_path(&programs, path);
    free(path);
  }
  sort_paths(&programs);
  return watch_files(programs);
}

program_watch watch_files(path_list files) {
  program_watch watch = {.inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC), .watched = files};
  watch.watches = allocate(watch.watched.count, sizeof(int));
  for (size_t i = 0; i < watch.watched.count; i++) {
    watch.watches[i] =
        inotify_add_watch(watch.inotify, watch.watched.paths[i], IN_OPEN | IN_ONESHOT);
    if (watch.watches[i] < 0) {
      warn_of_failed_watch();
      break;
    }
  }
  return watch;
}

path_list finish_watch(program_watch *watch) {
  path_list opened = {0};
  /* Events about a file have no name after them, so all have one size. */
  for (struct inotify_event event; read(watch->inotify, &event, sizeof event) == sizeof event;)
    for (size_t i = 0; i < watch->watched.count; i++)
      if (event.mask & IN_OPEN && watch->watches[i] == event.wd)
        append_path(&opened, watch->watched.paths[i]);
  if (watch->inotify >= 0)
    close(watch->inotify);
  free_paths(&watch->watched);
  free(watch->watches);
  return opened;
}
