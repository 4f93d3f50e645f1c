/* A list of paths that owns its strings. A zeroed list is empty. */
#ifndef INSTR_SUPPORT_PATH_LIST_H
#define INSTR_SUPPORT_PATH_LIST_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  char **paths;
  size_t count;
} path_list;

void append_path(path_list *list, const char *path);
bool has_path(const path_list *list, const char *path);

/* Appends the path unless the list has it. Returns whether it did. */
bool append_new_path(path_list *list, const char *path);

/* Sorts the list, and drops repeated paths. */
void sort_paths(path_list *list);

/* Leaves the list empty. */
void free_paths(path_list *list);

/* Returns a path of the folder that holds `path`, ending in ".". The caller frees it. */
char *folder_of(const char *path);

#endif
