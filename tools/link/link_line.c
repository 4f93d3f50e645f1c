#include "link/link_line.h"

#include "driver/cc_arguments.h"
#include "driver/object_files.h"
#include "support/memory.h"
#include "support/messages.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Each list holds shell patterns, between spaces. Long options have lost their second dash. */
static const char joins_value[] = "-[Llo] -library -library-path -output -dependency-file "
                                  "-dynamic-linker -version-script -exclude-libs";
static const char static_search[] = "-Bstatic -static -dn -non_shared";
static const char dynamic_search[] = "-Bdynamic -dy -call_shared";
/* Linker scripts name object files, and the others act on references between object files. */
static const char obstacles[] = "-T* -script -script=* -dT -default-script* -r -relocatable -wrap "
                                "-wrap=* -defsym -defsym=* -b -format -format=* -oformat*";

static const char *without_second_dash(const char *word) {
  return word + (strncmp(word, "--", 2) == 0);
}

/* If `word` is this option with a value, returns the value. */
static const char *joined_value(const char *word, const char *short_form, const char *long_form) {
  if (strncmp(word, long_form, strlen(long_form)) == 0)
    return word + strlen(long_form);
  return strncmp(word, short_form, 2) == 0 ? word + 2 : NULL;
}

static bool take_own_option(link_line *line, const char *word) {
  const char *value = strchr(word, '=');
  if (is_among(word, "--instr-clang=*"))
    line->clang = xstrdup(value + 1);
  else if (is_among(word, "--instr-target=*"))
    line->target_option = concat("--target", value, NULL);
  else if (is_among(word, "--instr-linker=*"))
    line->linker = xstrdup(value + 1);
  else if (is_among(word, "--instr-retry=*"))
    line->retry = xstrdup(value + 1);
  else if (is_among(word, "--instr-log=*"))
    line->log = xstrdup(value + 1);
  else if (is_among(word, "--instr-remark-file=*"))
    line->remark_file = xstrdup(value + 1);
  else if (is_among(word, "--instr-use=*"))
    append_path(&line->feedback, value + 1);
  else if (is_among(word, "--instr-llvm=*"))
    add_joined(&line->llvm_options, "-plugin-opt=", value + 1);
  line->wants_full_lto |= is_among(word, "--instr-lto=full");
  line->wants_thin_lto |= is_among(word, "--instr-lto=thin");
  line->no_lto |= is_among(word, "--instr-no-lto");
  if (is_among(word, "--instr-allocator=*")) {
    line->wants_system_allocator = strcmp(value, "=system") == 0;
    line->wants_mimalloc = strcmp(value, "=mimalloc") == 0;
  }
  line->no_huge_pages |= is_among(word, "--instr-no-huge-pages");
  line->remarks |= is_among(word, "--instr-remarks");
  return is_among(word, "--instr-*");
}

/* Copies the words, with each option that matters here joined to its value. */
static void read_words(link_line *line, char **argv) {
  int count = countargv(argv);
  char **words = argv;
  expandargv(&count, &words);
  for (int i = 1; i < count; i++) {
    if (take_own_option(line, words[i]))
      continue;
    if (i + 1 == count || !is_among(without_second_dash(words[i]), joins_value)) {
      add_word(&line->words, words[i]);
      continue;
    }
    /* Joined to a short option, a value could spell a long one, as in -oformat. */
    const char *name = words[i++];
    if (is_among(name, "-[Llo]"))
      name = name[1] == 'L' ? "--library-path" : name[1] == 'l' ? "--library" : "--output";
    char *option = concat(name, "=", NULL);
    add_joined(&line->words, option, words[i]);
    free(option);
  }
  if (words != argv)
    freeargv(words);
}

static char *existing_file(const char *folder, const char *prefix, const char *name,
                           const char *suffix) {
  char *path = concat(folder, "/", prefix, name, suffix, NULL);
  if (access(path, F_OK) == 0)
    return path;
  free(path);
  return NULL;
}

/* Searches as the linker does: all -L options count, wherever they stand. */
static char *find_library(const link_line *line, const char *name, bool static_only) {
  char *found = NULL;
  for (size_t i = 0; !found && i < line->words.count; i++) {
    const char *folder = joined_value(line->words.words[i], "-L", "--library-path=");
    if (folder && *name == ':')
      found = existing_file(folder, "", name + 1, "");
    else if (folder && (static_only || !(found = existing_file(folder, "lib", name, ".so"))))
      found = existing_file(folder, "lib", name, ".a");
  }
  return found;
}

static void add_input(link_line *line, size_t word, char *path) {
  if (path && kind_of_file(path) != OTHER_FILE)
    line->inputs[line->input_count++] = (link_input){word, path};
  else
    free(path);
}

link_line read_link_line(char **argv) {
  link_line line = {.output = "a.out", .is_program = true};
  read_words(&line, argv);
  line.inputs = allocate(line.words.count, sizeof *line.inputs);
  /* The lowest bit says whether -l finds only archives. The others are what --push-state saved. */
  uint64_t static_only = 0;
  for (size_t i = 0; i < line.words.count; i++) {
    const char *word = line.words.words[i];
    const char *option = without_second_dash(word);
    const char *value = NULL;
    if (is_among(option, "-plugin"))
      i++;
    else if (*word != '-')
      add_input(&line, i, xstrdup(word));
    else if (is_among(option, obstacles))
      line.obstacle = word;
    else if ((value = joined_value(word, "-l", "--library=")))
      add_input(&line, i, find_library(&line, value, static_only & 1));
    else if ((value = joined_value(word, "-o", "--output=")))
      line.output = value;
    else if (is_among(option, "-dynamic-linker=*"))
      line.loader = strchr(option, '=') + 1;
    else if (is_among(option, "-shared -Bshareable"))
      line.is_program = false;
    else if (is_among(option, "-pie -pic-executable -no-pie"))
      line.is_position_independent = option[1] == 'p';
    else if (is_among(option, static_search))
      static_only |= 1;
    else if (is_among(option, dynamic_search))
      static_only &= ~UINT64_C(1);
    else if (is_among(option, "-push-state"))
      static_only = static_only << 1 | (static_only & 1);
    else if (is_among(option, "-pop-state"))
      static_only >>= 1;
    line.has_lto_options |= is_among(option, "-plugin -plugin-opt=*");
    line.has_own_order |= is_among(option, "-*-ordering-file* -bp-*");
    line.has_version_script |= is_among(option, "-version-script=*");
    line.has_cxx_library |=
        is_among(word, "-lstdc++ -lc++ --library=*c++ */libstdc++.* */libc++.*");
    line.keeps_relocations |= is_among(option, "-emit-relocs -q");
    line.has_run_path |= is_among(option, "-rpath -rpath=* -R*");
    line.lists_dependencies |= is_among(option, "-dependency-file=*");
  }
  return line;
}

void free_link_line(link_line *line) {
  for (size_t i = 0; i < line->input_count; i++)
    free(line->inputs[i].path);
  free(line->inputs);
  freeargv(line->words.words);
  freeargv(line->llvm_options.words);
  free(line->clang);
  free(line->target_option);
  free(line->linker);
  free(line->retry);
  free(line->log);
  free(line->remark_file);
  free_paths(&line->feedback);
}
