/* Finds the files that runs with a trace or with dead writes left, and chooses those to read.
 *
 * Results from before and after an edit must not be summed, or a fixed dead write would stay in the
 * report. So a run is left out if a later one used another build of the same executable or library.
 * Two images count as the same one if they have the same path, or the same set of source files. */
#ifndef FB_TRACE_RUNS_H
#define FB_TRACE_RUNS_H

#include "trace/common.h"

typedef struct {
  const char *path;
  struct instr_run_header header;
  uint64_t start_time; /* In milliseconds. */
  /* The file's change time, in nanoseconds. It decides between equal start times. */
  uint64_t change_time;
  fb_buffer modules;
  bool is_outdated;
  uint32_t analyses; /* For a file of dead writes and repeats, a bit for each that it has. */
} fb_run;

typedef struct {
  const char *ident;
  const char *suffix;
  const char *wrong_kind; /* The message for a file of another kind. */
  const char *none_found; /* The message for a folder that has no file of this kind. */
  /* Checks the file, and calls fb_run_add_module for each of its modules. */
  fb_problem (*survey)(int descriptor, fb_run *run);
  uint32_t analyses; /* A file that lacks any of these is of another kind. */
} fb_run_kind;

/* A zeroed list is empty. */
typedef struct {
  /* An array of fb_run, in the order of the given paths and then of file names. */
  fb_buffer runs;
  fb_string_pool paths;
} fb_run_list;

/* Lists the runs to read, and warns of those that it leaves out. A damaged file is an error if it
 * was named, and a warning if it was found in a folder. */
fb_status fb_list_runs(const fb_run_kind *kind, const char *const *paths, size_t path_count,
                       const fb_run_options *options, fb_run_list *list, fb_error *error);
void fb_run_list_free(fb_run_list *list);

static inline size_t fb_run_count(const fb_run_list *list) {
  return list->runs.size / sizeof(fb_run);
}

static inline fb_run *fb_run_at(const fb_run_list *list, size_t index) {
  return (fb_run *)list->runs.bytes + index;
}

/* `table` must have been checked. `image` is the path of the executable or library that held it, or
 * "" if that is not known. */
void fb_run_add_module(fb_run *run, const struct instr_site_table *table, const char *image);

/* Returns a copy with every field set. `options` may be NULL, or from another release. */
fb_run_options fb_complete_options(const fb_run_options *options);

/* Each of these produces the text "subject: message". `error` may be NULL. */
void fb_describe(fb_error *error, const char *subject, const char *message);
void fb_warn_of_run(const fb_run_options *options, const char *subject, const char *message);

#endif
