#include "link/extract.h"

#include "link/llvm_tools.h"
#include "support/memory.h"
#include "support/messages.h"
#include "support/text.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct {
  const survey *found;
  size_t object_count;
  const char *scratch;
  const word_list *optimiser;
  word_list files;
} extraction;

/* Members of an archive may share a name, so each file gets a folder. The caller frees the path. */
static char *place_for(const char *scratch, char kind, size_t number, const char *name) {
  char *folder = formatted("%s/%c%zu", scratch, kind, number);
  mkdir(folder, S_IRWXU);
  return reconcat(folder, folder, "/", lbasename(name), NULL);
}

bool write_bytes(const char *path, const char *bytes, size_t size) {
  FILE *file = fopen(path, "we");
  if (!file)
    return false;
  bool written = fwrite(bytes, 1, size, file) == size;
  return fclose(file) == 0 && written;
}

static bool optimise_in_place(const word_list *optimiser, const char *path) {
  word_list words = {0};
  add_words(&words, (const char *const *)optimiser->words);
  ADD_WORDS(&words, path, "-o", path);
  bool succeeded = run_program(words.words, NULL, NULL) == 0;
  freeargv(words.words);
  return succeeded;
}

static bool write_object(void *context, const object_file *object) {
  extraction *state = context;
  size_t number = state->object_count++;
  object_ir ir;
  bool has_ir = is_replaced(state->found, object, number, &ir);
  if (!has_ir)
    ir = (object_ir){.bitcode = object->bytes, .size = object->size};
  char *path =
      place_for(state->scratch, 'o', number, object->member ? object->member : object->path);
  add_word(&state->files, path);
  bool written = write_bytes(path, ir.bitcode, ir.size) &&
                 (!has_ir || !state->optimiser->count || optimise_in_place(state->optimiser, path));
  free(path);
  return written;
}

/* A thin archive, which only lists its members. */
static bool write_archive(const link_line *line, const char *path, const word_list *members) {
  char *archiver = find_tool(line, "llvm-ar");
  word_list words = {0};
  ADD_WORDS(&words, archiver, "qcsT", path);
  add_words(&words, (const char *const *)members->words);
  bool written = run_program(words.words, NULL, NULL) == 0;
  freeargv(words.words);
  free(archiver);
  return written;
}

char *extract_input(const link_line *line, const survey *found, size_t input, const char *scratch,
                    const word_list *optimiser) {
  const char *source = line->inputs[input].path;
  extraction state = {.found = found,
                      .object_count = found->inputs[input].first_object,
                      .scratch = scratch,
                      .optimiser = optimiser};
  bool written = visit_objects(source, write_object, &state) && state.files.count > 0;
  char *path = NULL;
  if (written && kind_of_file(source) == ELF_FILE) {
    path = xstrdup(state.files.words[0]);
  } else if (written) {
    path = place_for(scratch, 'a', input, source);
    if (!write_archive(line, path, &state.files)) {
      free(path);
      path = NULL;
    }
  }
  freeargv(state.files.words);
  return path;
}
