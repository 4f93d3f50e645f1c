#include "link/llvm_tools.h"

#include "support/memory.h"
#include "support/messages.h"
#include "support/tool_path.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>

char *find_tool(const link_line *line, const char *name) {
  return tool_path(line->clang, line->target_option, name);
}

int run_quietly(char *const *words, const char *scratch) {
  char *output = concat(scratch, "/output", NULL);
  char *errors = concat(scratch, "/errors", NULL);
  int status = run_program(words, output, errors);
  free(errors);
  free(output);
  return status;
}

int run_tool(word_list *words, const char *scratch, bool quietly) {
  char *list = concat("@", scratch, "/words", NULL);
  char *command[] = {words->words[0], list, NULL};
  FILE *file = fopen(list + 1, "we");
  bool written = file && writeargv(words->words + 1, file) == 0;
  int status = -1;
  if (file && fclose(file) == 0 && written)
    status = quietly ? run_quietly(command, scratch) : run_program(command, NULL, NULL);
  else
    fail_on(list + 1);
  free(list);
  freeargv(words->words);
  return status;
}

FILE *open_tool_stream(const char *scratch, const char *name) {
  char *path = concat(scratch, "/", name, NULL);
  FILE *file = fopen(path, "re");
  free(path);
  return file;
}
