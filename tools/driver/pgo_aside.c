#include "driver/pgo_aside.h"

#include "driver/object_files.h"
#include "support/folder.h"
#include "support/memory.h"
#include "support/messages.h"

#include <fcntl.h>
#include <libiberty/libiberty.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *name_when_aside(const char *path) {
  return concat(path, ".instr-old", NULL);
}

static bool move_aside(path_list *moved, const char *path) {
  char *new_name = name_when_aside(path);
  bool good = rename(path, new_name) == 0 || fail_on(path);
  if (good)
    append_path(moved, path);
  free(new_name);
  return good;
}

static bool is_libtool_object(const char *path) {
  char start[PATH_MAX + 64] = "";
  FILE *file = fopen(path, "re");
  bool found = file && fgets(start, sizeof start, file) && strstr(start, "libtool object");
  if (file)
    fclose(file);
  return found;
}

/* When libtool compiles DIR/x.o or DIR/.libs/x.o, the target that make knows is DIR/x.lo. */
static bool move_libtool_object(path_list *moved, const char *object) {
  if (!fb_has_suffix(object, ".o"))
    return true;
  const char *name = lbasename(object);
  char *folder = xstrndup(object, (size_t)(name - object));
  if (fb_has_suffix(folder, "/.libs/"))
    folder[strlen(folder) - strlen(".libs/")] = '\0';
  char *stem = xstrndup(name, strlen(name) - strlen(".o"));
  char *path = concat(folder, stem, ".lo", NULL);
  bool good = !is_libtool_object(path) || move_aside(moved, path);
  free(path);
  free(stem);
  free(folder);
  return good;
}

bool set_aside(const path_list *files, path_list *moved) {
  for (size_t i = 0; i < files->count; i++) {
    const char *path = files->paths[i];
    if (kind_of_file(path) != OTHER_FILE &&
        !(move_aside(moved, path) && move_libtool_object(moved, path)))
      return false;
  }
  return true;
}

/* A command that fails may leave an empty file, or a message, where its output was to go. */
static bool was_made_again(const char *path) {
  return kind_of_file(path) != OTHER_FILE || is_libtool_object(path);
}

bool put_back(const path_list *moved, path_list *restored) {
  bool good = true;
  for (size_t i = 0; i < moved->count; i++) {
    const char *path = moved->paths[i];
    char *old = name_when_aside(path);
    /* The build may have deleted the whole folder. */
    if (access(old, F_OK) == 0) {
      bool is_replaced = was_made_again(path);
      good &= (is_replaced ? unlink(old) : rename(old, path)) == 0 || fail_on(old);
      if (!is_replaced)
        append_path(restored, path);
    }
    free(old);
  }
  return good;
}

/* Some build systems take a time of zero to mean that the file is missing. */
static const struct timespec long_ago = {.tv_sec = 1};

static bool set_date(const char *path, struct timespec time) {
  return utimensat(AT_FDCWD, path, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, time}, 0) == 0;
}

struct timespec *backdate(const path_list *files) {
  struct timespec *times = allocate(files->count, sizeof *times);
  for (size_t i = 0; i < files->count; i++) {
    struct stat status;
    bool found = stat(files->paths[i], &status) == 0;
    times[i] = found ? status.st_mtim : long_ago;
    set_date(files->paths[i], long_ago);
  }
  return times;
}

void restore_dates(const path_list *files, struct timespec *times, path_list *unchanged) {
  for (size_t i = 0; i < files->count; i++) {
    struct stat status;
    if (stat(files->paths[i], &status) != 0)
      continue;
    /* Another user's file cannot be dated back, and then still has its own time. */
    bool has_own_time =
        status.st_mtim.tv_sec == times[i].tv_sec && status.st_mtim.tv_nsec == times[i].tv_nsec;
    if (has_own_time || status.st_mtim.tv_sec == long_ago.tv_sec) {
      set_date(files->paths[i], times[i]);
      append_path(unchanged, files->paths[i]);
    }
  }
  free(times);
}
