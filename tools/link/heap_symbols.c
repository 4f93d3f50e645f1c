#include "link/heap_symbols.h"

#include "abi/allocator_abi.h"
#include "driver/cc_arguments.h"
#include "driver/object_ir.h"
#include "link/extract.h"
#include "link/llvm_tools.h"
#include "link/needed_libraries.h"
#include "support/text.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>

/* Each list holds shell patterns, between spaces. */
static const char system_libraries[] = "ld-linux* lib[cm].so* libc_nonshared.a libgcc* libstdc++* "
                                       "libsupc++* libc++* libunwind* libinstr.*";
static const char sanitizer_libraries[] =
    "libclang_rt.*san* libclang_rt.memprof* libclang_rt.scudo* libclang_rt.fuzzer* lib[atl]san.* "
    "libubsan.* libhwasan.*";
static const char allocation_functions[] =
    "malloc calloc realloc free malloc_usable_size memalign posix_memalign aligned_alloc "
    "_Zn[wa]m _Zd[la]Pv _Zd[la]Pvm _Z[nd]*St9nothrow_t _Z[nd]*St11align_val_t";

static const struct {
  const char *names;
  const char *meaning;
} conflicts[] = {
    {"mallopt mallinfo* malloc_trim malloc_stats malloc_info malloc_usable_size mtrace mcheck* "
     "mprobe __*alloc_hook __free_hook __libc_*alloc __libc_free brk sbrk",
     "is particular to glibc's heap"},
    {"dlopen dlmopen", "may bind a library to glibc's own free"},
    {"prctl seccomp_load", "may forbid the allocator's system calls"},
    {"setrlimit setrlimit64 prlimit prlimit64",
     "may limit the address space, of which the allocator takes more"},
    {"mlockall", "would make the allocator's spare memory resident"}};

/* What is known of one object. */
typedef struct {
  heap_needs *needs;
  const path_list *imports;
  const char *name;
  path_list conflicting; /* The functions among `conflicts` that it refers to. */
  path_list harmless;
} object_symbols;

static const char *meaning_of(const char *function) {
  for (size_t i = 0; i < sizeof conflicts / sizeof *conflicts; i++)
    if (is_among(function, conflicts[i].names))
      return conflicts[i].meaning;
  return NULL;
}

static void note_symbol(object_symbols *object, const char *name, bool is_defined, bool is_global) {
  heap_needs *needs = object->needs;
  if (!is_defined) {
    needs->uses_operator_new |= is_among(name, "_Zn[wa]m");
    if (meaning_of(name))
      append_path(&object->conflicting, name);
  } else if (!is_global) {
    if (strncmp(name, INSTR_HARMLESS_PREFIX, strlen(INSTR_HARMLESS_PREFIX)) == 0)
      append_path(&object->harmless, name + strlen(INSTR_HARMLESS_PREFIX));
  } else if (!needs->obstacle &&
             (is_among(name, allocation_functions) || has_path(object->imports, name))) {
    char *shown = demangle(name, false);
    needs->obstacle = formatted("%s has its own %s", object->name, shown);
    free(shown);
  }
}

static void finish_object(object_symbols *object) {
  for (size_t i = 0; i < object->conflicting.count && !object->needs->obstacle; i++) {
    const char *function = object->conflicting.paths[i];
    if (!has_path(&object->harmless, function))
      object->needs->obstacle =
          formatted("%s uses %s, which %s", object->name, function, meaning_of(function));
  }
  free_paths(&object->conflicting);
  free_paths(&object->harmless);
}

/* ---- Machine code ---- */

static void note_elf_symbol(void *context, const GElf_Sym *symbol, const char *name) {
  if (!name)
    return;
  char *plain = xstrndup(name, strcspn(name, "@"));
  note_symbol(context, plain, symbol->st_shndx != SHN_UNDEF,
              GELF_ST_BIND(symbol->st_info) != STB_LOCAL);
  free(plain);
}

typedef struct {
  heap_needs needs;
  /* What the allocator calls in libc. A C program may have its own `read`, with another meaning. */
  path_list imports;
  const char *scratch;
  word_list bitcode_files; /* Copies of the objects that have no ELF symbols. */
  path_list bitcode_names;
  const char *loader;
  path_list needed; /* By the shared libraries among the inputs. */
} search;

static bool read_object(void *context, const object_file *object) {
  search *state = context;
  const char *name = lbasename(object->member ? object->member : object->path);
  object_ir ir = {.bitcode = object->bytes, .size = object->size};
  if (object->elf && !(read_object_ir(object, &ir) && !ir.header.has_machine_code)) {
    object_symbols symbols = {.needs = &state->needs, .imports = &state->imports, .name = name};
    visit_symbols(object, note_elf_symbol, &symbols);
    finish_object(&symbols);
    return true;
  }
  char *copy = formatted("%s/symbols-%zu", state->scratch, state->bitcode_files.count);
  add_word(&state->bitcode_files, copy);
  append_path(&state->bitcode_names, object->elf ? "the program" : name);
  bool written = write_bytes(copy, ir.bitcode, ir.size);
  free(copy);
  return written;
}

/* ---- Bitcode ---- */

/* llvm-nm prints an empty line and a heading before each file, and then a line for each symbol.
 * That has a name, a letter for its kind, and two numbers. Only capital letters are global. */
static void read_listing(search *state, FILE *listing) {
  object_symbols symbols = {
      .needs = &state->needs, .imports = &state->imports, .name = state->bitcode_names.paths[0]};
  size_t started = 0;
  char *line = NULL;
  for (size_t capacity = 0; getline(&line, &capacity, listing) > 0;) {
    char *space = strchr(line, ' ');
    if (*line == '\n' && started < state->bitcode_names.count) {
      finish_object(&symbols);
      symbols.name = state->bitcode_names.paths[started++];
    } else if (space) {
      *space = '\0';
      note_symbol(&symbols, line, !strchr("Uvw", space[1]), space[1] < 'a');
    }
  }
  finish_object(&symbols);
  free(line);
}

static bool read_bitcode_files(search *state, const link_line *line) {
  char *lister = find_tool(line, "llvm-nm");
  word_list words = {0};
  ADD_WORDS(&words, lister, "--portability", "--no-sort", "--quiet");
  add_words(&words, (const char *const *)state->bitcode_files.words);
  FILE *listing = run_tool(&words, state->scratch, true) == 0
                      ? open_tool_stream(state->scratch, "output")
                      : NULL;
  if (listing) {
    read_listing(state, listing);
    fclose(listing);
  }
  free(lister);
  return listing != NULL;
}

/* ---- The whole link ---- */

static void note_import(void *imports, const GElf_Sym *symbol, const char *name) {
  if (name && *name && symbol->st_shndx == SHN_UNDEF && GELF_ST_BIND(symbol->st_info) != STB_LOCAL)
    append_path(imports, name);
}

static bool read_imports(void *imports, const object_file *object) {
  visit_symbols(object, note_import, imports);
  return true;
}

static bool read_input(search *state, const char *path, bool follows_needs) {
  if (!state->needs.obstacle && is_among(lbasename(path), sanitizer_libraries))
    state->needs.obstacle = xstrdup("it has a sanitizer");
  if (state->needs.obstacle || is_among(lbasename(path), system_libraries))
    return true;
  return visit_objects(path, read_object, state) &&
         (!follows_needs || !is_linked_file(path) ||
          add_needed_libraries(state->loader, path, state->scratch, &state->needed));
}

/* A library that is not installed yet may be on the line, with or without its version. */
static bool is_on_line(const link_line *line, const char *name) {
  for (size_t i = 0; i < line->input_count; i++) {
    const char *input = lbasename(line->inputs[i].path);
    if (strncmp(name, input, strlen(input)) == 0)
      return true;
  }
  return false;
}

static bool read_inputs(search *state, const link_line *line) {
  bool is_read = true;
  for (size_t i = 0; i < line->input_count && is_read; i++)
    is_read = read_input(state, line->inputs[i].path, true);
  for (size_t i = 0; i < state->needed.count && is_read; i++) {
    const char *path = state->needed.paths[i];
    is_read = strchr(path, '/') ? read_input(state, path, false) : is_on_line(line, path);
  }
  return is_read;
}

heap_needs find_heap_needs(const link_line *line, const char *allocator, const char *scratch) {
  search state = {.scratch = scratch, .loader = line->loader};
  bool is_read =
      visit_objects(allocator, read_imports, &state.imports) && read_inputs(&state, line);
  if (is_read && !state.needs.obstacle && state.bitcode_files.count)
    is_read = read_bitcode_files(&state, line);
  if (!is_read && !state.needs.obstacle)
    state.needs.obstacle = xstrdup("an input, or a library that one needs, cannot be read");
  freeargv(state.bitcode_files.words);
  free_paths(&state.bitcode_names);
  free_paths(&state.imports);
  free_paths(&state.needed);
  return state.needs;
}
