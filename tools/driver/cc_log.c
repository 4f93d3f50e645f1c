#include "driver/cc_log.h"

#include "driver/cc_link_inputs.h"
#include "driver/cc_toolchain.h"
#include "support/file.h"
#include "support/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
  LINKED = 'L',
  OPTIMISED = 'O',
  UNOPTIMISED = 'U',
  LINK_INPUT = 'I',
  FOLDER = 'F',
  LINK_NOTE = 'N'
};

/* ---- Writing ---- */

static bool append_entry(int file, char kind, const char *output) {
  char *entry = absolute_path(output);
  entry = reconcat(entry, (char[]){kind, '\0'}, entry, NULL);
  size_t size = strlen(entry) + 1;
  bool written = write(file, entry, size) == (ssize_t)size;
  free(entry);
  return written;
}

static bool append_outputs(int file, const compiler_arguments *line) {
  bool optimises = strcmp(line->level, "-O0") != 0;
  char kind = (char)(!line->source_count ? LINKED : optimises ? OPTIMISED : UNOPTIMISED);
  path_list outputs = outputs_of(line);
  bool written = true;
  for (size_t i = 0; i < outputs.count && written; i++)
    written = append_entry(file, kind, outputs.paths[i]);
  free_paths(&outputs);
  return written;
}

static bool append_folder_of(int file, const char *path) {
  char *folder = xstrndup(path, (size_t)(lbasename(path) - path));
  bool written = append_entry(file, FOLDER, folder);
  free(folder);
  return written;
}

/* A library that is named by an absolute path may be the system's, so its folder is not noted. */
static bool append_link_inputs(int file, const compiler_arguments *line) {
  path_list inputs = link_inputs_of(line);
  bool written = true;
  for (size_t i = 0; i < inputs.count && written; i++) {
    const char *path = inputs.paths[i];
    written =
        append_entry(file, LINK_INPUT, path) && (*path == '/' || append_folder_of(file, path));
  }
  free_paths(&inputs);
  return written;
}

static bool append_line(int file, const compiler_arguments *line) {
  /* A partial link counts as neither a link nor a compilation, but it has inputs too. */
  bool written = line->makes_objects || append_link_inputs(file, line);
  if (!line->links && !(line->makes_objects && line->source_count))
    return written;
  for (size_t i = 0; i < line->source_count && written; i++)
    written = append_folder_of(file, line->sources[i]);
  return written && append_entry(file, FOLDER, ".") && append_outputs(file, line);
}

static int open_log(const char *path) {
  return open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, FB_FILE_MODE);
}

static bool close_log(const char *path, int file, bool written) {
  written = written || fail_on(path);
  if (file >= 0)
    close(file);
  return written;
}

bool append_to_log(const char *path, const compiler_arguments *line) {
  int file = open_log(path);
  return close_log(path, file, file >= 0 && append_line(file, line));
}

bool append_outputs_to_log(const char *path, const path_list *outputs) {
  int file = open_log(path);
  bool written = file >= 0;
  for (size_t i = 0; i < outputs->count && written; i++)
    written = append_entry(file, LINKED, outputs->paths[i]);
  return close_log(path, file, written);
}

bool append_link_note_to_log(const char *path, const char *explanation) {
  int file = open_log(path);
  return close_log(path, file, file >= 0 && append_entry(file, LINK_NOTE, explanation));
}

/* ---- Reading ---- */

static void read_entry(build_log *log, char kind, const char *path) {
  if (kind == LINK_NOTE) {
    append_new_path(&log->link_notes, path);
    return;
  }
  char *resolved = realpath(path, NULL);
  append_path(kind == FOLDER       ? &log->folders
              : kind == LINK_INPUT ? &log->link_inputs
                                   : &log->outputs,
              resolved ? resolved : path);
  free(resolved);
  log->compiled += kind == OPTIMISED || kind == UNOPTIMISED;
  log->optimised += kind == OPTIMISED;
}

bool read_log(const char *path, build_log *log) {
  *log = (build_log){0};
  FILE *file = fopen(path, "re");
  if (!file)
    return errno == ENOENT || fail_on(path);
  char *entry = NULL;
  for (size_t size = 0; getdelim(&entry, &size, '\0', file) > 1;)
    read_entry(log, entry[0], entry + 1);
  bool complete = !ferror(file) || fail_on(path);
  free(entry);
  fclose(file);
  sort_paths(&log->outputs);
  sort_paths(&log->link_inputs);
  sort_paths(&log->folders);
  return complete;
}

void free_log(build_log *log) {
  free_paths(&log->outputs);
  free_paths(&log->link_inputs);
  free_paths(&log->folders);
  free_paths(&log->link_notes);
}
