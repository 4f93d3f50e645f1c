#include "cc_log.h"

#include "cc_toolchain.h"

#include <errno.h>
#include <fcntl.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LINKED = 'L', OPTIMISED = 'O', UNOPTIMISED = 'U' };

static bool append_entry(int file, char kind, const char *output) {
  char *entry = absolute_path(output);
  entry = reconcat(entry, (char[]){kind, '\0'}, entry, NULL);
  size_t size = strlen(entry) + 1;
  bool written = write(file, entry, size) == (ssize_t)size;
  free(entry);
  return written;
}

static bool append_default_object(int file, char kind, const char *source) {
  char *name = xstrdup(lbasename(source));
  char *dot = strrchr(name, '.');
  if (dot)
    *dot = '\0';
  name = reconcat(name, name, ".o", NULL);
  bool written = append_entry(file, kind, name);
  free(name);
  return written;
}

static bool append_outputs(int file, const compiler_line *line) {
  char kind = (char)(!line->source_count ? LINKED : line->optimises ? OPTIMISED : UNOPTIMISED);
  if (line->output || line->links)
    return append_entry(file, kind, line->output ? line->output : "a.out");
  for (size_t i = 0; i < line->source_count; i++)
    if (!append_default_object(file, kind, line->sources[i]))
      return false;
  return true;
}

bool append_to_log(const char *path, const compiler_line *line) {
  if (!line->links && !(line->makes_objects && line->source_count))
    return true;
  int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0)
    return fail_on(path);
  bool written = append_outputs(file, line) || fail_on(path);
  close(file);
  return written;
}

bool read_log(const char *path, build_log *log) {
  *log = (build_log){0};
  FILE *file = fopen(path, "re");
  if (!file)
    return errno == ENOENT || fail_on(path);
  char *entry = NULL;
  for (size_t size = 0, capacity = 0; getdelim(&entry, &size, '\0', file) > 1;) {
    if (log->count == capacity)
      log->paths = XRESIZEVEC(char *, (void *)log->paths, capacity = 2 * capacity + 16);
    log->paths[log->count++] = xstrdup(entry + 1);
    log->compiled += entry[0] != LINKED;
    log->optimised += entry[0] == OPTIMISED;
  }
  bool complete = !ferror(file) || fail_on(path);
  free(entry);
  fclose(file);
  return complete;
}

void free_log(build_log *log) {
  for (size_t i = 0; i < log->count; i++)
    free(log->paths[i]);
  free((void *)log->paths);
}
