/* Finds leftovers: files of the project with code that the training build did not compile, because
 * they were there before it or because it made them with another compiler. Such code leaves no
 * counts, so the share of the feedback that applied says nothing about it. */
#ifndef INSTR_DRIVER_PGO_LEFTOVERS_H
#define INSTR_DRIVER_PGO_LEFTOVERS_H

#include "driver/pgo_project.h"

#include <time.h>

/* The state of the project after a training build. */
typedef struct {
  build_log log;
  project_files project;
  struct timespec start;     /* When the build began, by the file system's clock. */
  const path_list *prebuilt; /* Shell patterns for files that the user wants to be left alone. */
} finished_build;

typedef struct {
  path_list
      with_source; /* The project has their C or C++ source, so it may be able to make them. */
  path_list without_source;
} leftovers;

/* Adds those of `files` that are leftovers to *found. For an archive, that includes the object
 * files that its members were copied from. On failure, prints why and returns false. */
bool find_leftovers(const finished_build *build, const path_list *files, leftovers *found);
void free_leftovers(leftovers *found);

bool is_older_than(const char *path, struct timespec time);

/* Notices which programs and libraries of the project are opened, among those that the build did
 * not link itself. A program that was up to date takes part in no link, so only this finds it. */
typedef struct {
  int inotify;
  path_list watched;
  int *watches; /* The watch descriptor of each. */
} program_watch;

program_watch watch_programs(const finished_build *build);

/* The same for any files. It takes over the list. */
program_watch watch_files(path_list files);

/* Ends the watch, and returns the files that were opened. */
path_list finish_watch(program_watch *watch);

#endif
