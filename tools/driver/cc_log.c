#include "driver/cc_log.h"

#include "driver/cc_toolchain.h"
#include "driver/object_files.h"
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
static bool append_link_input(int file, const char *path) {
  return kind_of_file(path) == OTHER_FILE ||
         (append_entry(file, LINK_INPUT, path) && (*path == '/' || append_folder_of(file, path)));
}

/* Returns the value of an option such as `-Ldir` or `-L dir` at words[at], or NULL. */
static const char *option_value(const path_list *words, size_t at, const char *option) {
  const char *word = words->paths[at];
  if (strncmp(word, option, strlen(option)) != 0)
    return NULL;
  word += strlen(option);
  return *word ? word : at + 1 < words->count ? words->paths[at + 1] : NULL;
}

/* Looks for -lNAME in the folders that -L names, as the linker does. */
static bool append_library(int file, const path_list *words, const char *name, bool is_static) {
  bool found = false;
  bool written = true;
  for (size_t i = 0; i < words->count && !found; i++) {
    const char *folder = option_value(words, i, "-L");
    for (int archive = is_static; folder && archive <= 1 && !found; archive++) {
      char *path = *name == ':' ? concat(folder, "/", name + 1, NULL)
                                : concat(folder, "/lib", name, archive ? ".a" : ".so", NULL);
      found = access(path, F_OK) == 0;
      written = append_link_input(file, path);
      free(path);
    }
  }
  return written;
}

/* The command line's words, with each -Wl, option split into those that it gives the linker. */
static path_list linker_words(const compiler_arguments *line) {
  path_list words = {0};
  for (char **word = line->words + 1; *word; word++) {
    const char *separators = strncmp(*word, "-Wl,", strlen("-Wl,")) == 0 ? "," : "";
    char *copy = xstrdup(*word);
    for (char *rest = copy, *part; (part = strsep(&rest, separators));)
      append_path(&words, part);
    free(copy);
  }
  return words;
}

static bool append_link_inputs(int file, const compiler_arguments *line) {
  path_list words = linker_words(line);
  bool is_static = line->is_static;
  bool written = true;
  for (size_t i = 0; i < words.count && written; i++) {
    const char *word = words.paths[i];
    const char *library = option_value(&words, i, "-l");
    if (library)
      written = append_library(file, &words, library, is_static);
    else if (strcmp(word, "-Bstatic") == 0 || strcmp(word, "-Bdynamic") == 0)
      is_static = strcmp(word, "-Bstatic") == 0;
    else if (*word != '-' && !(line->output && strcmp(word, line->output) == 0))
      written = append_link_input(file, word);
  }
  free_paths(&words);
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
