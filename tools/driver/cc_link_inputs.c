#include "driver/cc_link_inputs.h"

#include "driver/object_files.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void add_input(path_list *inputs, const char *path) {
  if (kind_of_file(path) != OTHER_FILE)
    append_path(inputs, path);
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
static void add_library(path_list *inputs, const path_list *words, const char *name,
                        bool is_static) {
  bool found = false;
  for (size_t i = 0; i < words->count && !found; i++) {
    const char *folder = option_value(words, i, "-L");
    for (int archive = is_static; folder && archive <= 1 && !found; archive++) {
      char *path = *name == ':' ? concat(folder, "/", name + 1, NULL)
                                : concat(folder, "/lib", name, archive ? ".a" : ".so", NULL);
      found = access(path, F_OK) == 0;
      add_input(inputs, path);
      free(path);
    }
  }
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

path_list link_inputs_of(const compiler_arguments *line) {
  path_list found = {0};
  path_list words = linker_words(line);
  bool is_static = line->is_static;
  for (size_t i = 0; i < words.count; i++) {
    const char *word = words.paths[i];
    const char *library = option_value(&words, i, "-l");
    if (library)
      add_library(&found, &words, library, is_static);
    else if (strcmp(word, "-Bstatic") == 0 || strcmp(word, "-Bdynamic") == 0)
      is_static = strcmp(word, "-Bstatic") == 0;
    else if (*word != '-' && !(line->output && strcmp(word, line->output) == 0))
      add_input(&found, word);
  }
  free_paths(&words);
  return found;
}
