#include "support/path_list.h"

#include "support/dynamic_array.h"
#include "support/memory.h"
#include "support/text.h"

#include <string.h>

void append_path(path_list *list, const char *path) {
  APPENDED(list->paths, list->count) = checked(strdup(path));
}

bool has_path(const path_list *list, const char *path) {
  for (size_t i = 0; i < list->count; i++)
    if (strcmp(list->paths[i], path) == 0)
      return true;
  return false;
}

bool append_new_path(path_list *list, const char *path) {
  bool is_new = !has_path(list, path);
  if (is_new)
    append_path(list, path);
  return is_new;
}

static int by_text(const void *left, const void *right) {
  return strcmp(*(char *const *)left, *(char *const *)right);
}

void sort_paths(path_list *list) {
  sort_items((void *)list->paths, list->count, sizeof(char *), by_text);
  size_t kept = 0;
  for (size_t i = 0; i < list->count; i++)
    if (kept && strcmp(list->paths[kept - 1], list->paths[i]) == 0)
      free(list->paths[i]);
    else
      list->paths[kept++] = list->paths[i];
  list->count = kept;
}

void free_paths(path_list *list) {
  for (size_t i = 0; i < list->count; i++)
    free(list->paths[i]);
  free((void *)list->paths);
  *list = (path_list){0};
}

char *folder_of(const char *path) {
  return formatted("%.*s.", (int)(basename(path) - path), path);
}
