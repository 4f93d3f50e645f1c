#include "support/tool_path.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>

char *tool_path(const char *clang, const char *target_option, const char *name) {
  char *option = concat("-print-prog-name=", name, NULL);
  struct pex_obj *process = pex_init(PEX_USE_PIPES, "instr", NULL);
  int cause = 0;
  char *words[] = {(char *)clang, option, (char *)target_option, NULL};
  const char *problem = pex_run(process, PEX_SEARCH, clang, words, NULL, NULL, &cause);
  FILE *output = problem ? NULL : pex_read_output(process, 0);
  char *path = NULL;
  size_t capacity = 0;
  if (output && getline(&path, &capacity, output) > 1)
    path[strcspn(path, "\n")] = '\0';
  else
    path = reconcat(path, name, NULL);
  pex_free(process);
  free(option);
  return path;
}
