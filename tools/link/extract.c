#include "link/extract.h"

#include "link/llvm_tools.h"
#include "support/memory.h"
#include "support/messages.h"
#include "support/text.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
  const survey *found;
  size_t object_count;
  const char *scratch;
  word_list *files;  /* Those of the current input. */
  word_list bitcode; /* Those of all inputs that are IR. */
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

/* One process does all the files: the first as its input, and the rest from a list beside that. */
static bool optimise_in_place(const word_list *optimiser, const word_list *paths) {
  const char *first = paths->words[0];
  char *list = concat(first, INSTR_OTHER_FILES_SUFFIX, NULL);
  FILE *file = fopen(list, "we");
  free(list);
  if (!file)
    return false;
  bool written = true;
  for (size_t i = 1; written && i < paths->count; i++)
    written = fwrite(paths->words[i], strlen(paths->words[i]) + 1, 1, file) == 1;
  if (fclose(file) != 0 || !written)
    return false;
  word_list words = {0};
  add_words(&words, (const char *const *)optimiser->words);
  ADD_WORDS(&words, first, "-o", first);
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
  add_word(state->files, path);
  if (has_ir)
    add_word(&state->bitcode, path);
  bool written = write_bytes(path, ir.bitcode, ir.size);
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

static bool add_stand_in(const link_line *line, size_t input, const char *scratch,
                         const word_list *files, word_list *stand_ins) {
  const char *source = line->inputs[input].path;
  if (kind_of_file(source) == ELF_FILE) {
    add_word(stand_ins, files->words[0]);
    return true;
  }
  char *path = place_for(scratch, 'a', input, source);
  add_word(stand_ins, path);
  bool written = write_archive(line, path, files);
  free(path);
  return written;
}

bool extract_inputs(const link_line *line, const survey *found, const char *scratch,
                    const word_list *optimiser, word_list *stand_ins) {
  word_list *files = allocate(line->input_count, sizeof *files);
  extraction state = {.found = found, .scratch = scratch};
  bool written = true;
  for (size_t i = 0; written && i < line->input_count; i++) {
    if (!found->inputs[i].has_ir)
      continue;
    state.object_count = found->inputs[i].first_object;
    state.files = &files[i];
    written = visit_objects(line->inputs[i].path, write_object, &state) && files[i].count > 0;
  }
  /* An archive records its members' sizes and symbols, so this comes before those are made. */
  if (written && optimiser->count && state.bitcode.count)
    written = optimise_in_place(optimiser, &state.bitcode);
  for (size_t i = 0; i < line->input_count; i++) {
    if (written && files[i].count)
      written = add_stand_in(line, i, scratch, &files[i], stand_ins);
    freeargv(files[i].words);
  }
  freeargv(state.bitcode.words);
  free(files);
  return written;
}
