#include "link/needed_libraries.h"

#include "link/llvm_tools.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>

/* A line is a tab and then "NAME => PATH (ADDRESS)", "NAME => not found" or "PATH (ADDRESS)". */
static void add_listed_library(char *line, path_list *needed) {
  char *arrow = strstr(line, " => ");
  char *address = strrchr(line, '(');
  if (arrow && strcmp(arrow, " => not found\n") == 0) {
    *arrow = '\0';
    append_new_path(needed, line + 1);
  } else if (address && address > line && strchr(line, '/')) {
    address[-1] = '\0';
    append_new_path(needed, arrow ? arrow + strlen(" => ") : line + 1);
  }
}

bool add_needed_libraries(const char *loader, const char *library, const char *scratch,
                          path_list *needed) {
  char *path = lrealpath(library);
  char *words[] = {"env", "LD_TRACE_LOADED_OBJECTS=1", (char *)loader, path, NULL};
  FILE *listing = run_quietly(words, scratch) == 0 ? open_tool_stream(scratch, "output") : NULL;
  char *line = NULL;
  for (size_t capacity = 0; listing && getline(&line, &capacity, listing) > 0;)
    add_listed_library(line, needed);
  free(line);
  free(path);
  return listing && fclose(listing) == 0;
}
