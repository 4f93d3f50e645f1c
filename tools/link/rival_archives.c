#include "link/rival_archives.h"

#include "driver/cc_arguments.h"
#include "driver/object_files.h"
#include "support/memory.h"

#include <libiberty/libiberty.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* These come last on the line, and share some symbols among themselves. */
static const char c_libraries[] = "libc.a libc_nonshared.a libm-*.a libgcc*.a";

typedef struct {
  const char *archive;
  char name[];
} definition;

typedef struct {
  void *definitions; /* A tsearch() tree. */
  const char *archive;
  bool has_rival;
} census;

static int by_name(const void *left, const void *right) {
  return strcmp(((const definition *)left)->name, ((const definition *)right)->name);
}

static void add_definition(void *context, const GElf_Sym *symbol, const char *name) {
  if (!name || GELF_ST_BIND(symbol->st_info) != STB_GLOBAL || symbol->st_shndx == SHN_UNDEF ||
      symbol->st_shndx == SHN_COMMON || strncmp(name, "__x86.", strlen("__x86.")) == 0)
    return;
  census *state = context;
  definition *fresh = allocate(1, sizeof *fresh + strlen(name) + 1);
  fresh->archive = state->archive;
  memcpy(fresh->name, name, strlen(name) + 1);
  const definition *known = *(definition **)checked(tsearch(fresh, &state->definitions, by_name));
  state->has_rival |= strcmp(known->archive, state->archive) != 0;
  if (known != fresh)
    free(fresh);
}

static bool add_definitions(void *context, const object_file *object) {
  visit_symbols(object, add_definition, context);
  return true;
}

bool has_rival_archives(const link_line *line) {
  census state = {0};
  for (size_t i = 0; i < line->input_count && !state.has_rival; i++) {
    state.archive = line->inputs[i].path;
    file_kind kind = kind_of_file(state.archive);
    if ((kind == ARCHIVE_FILE || kind == THIN_ARCHIVE_FILE) &&
        !is_among(lbasename(state.archive), c_libraries))
      visit_objects(state.archive, add_definitions, &state);
  }
  tdestroy(state.definitions, free);
  return state.has_rival;
}
