#include "driver/cc_arguments.h"

#include "support/memory.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Each list has shell patterns, separated by spaces. */
static const char takes_value[] =
    "-[ABDFILTUeluxzo] -M[FJQT] -Xclang -Xlinker -Xassembler -Xpreprocessor -Xanalyzer -Xarch_* "
    "-include -include-pch -imacros -isystem -isystem-after -cxx-isystem -iquote -idirafter "
    "-isysroot -iprefix -iwithprefix -iwithprefixbefore -iwithsysroot -ivfsoverlay -mllvm -rpath "
    "-target -arch -resource-dir -serialize-diagnostics --serialize-diagnostics -working-directory "
    "--sysroot --param --config --output --language";
static const char makes_no_object[] = "-E -S -M -MM -fsyntax-only -emit-ast --analyze --precompile "
                                      "--preprocess --assemble";
static const char headers[] = "*.h *.H *.hh *.hpp *.hxx";
static const char ir_files[] = "*.ll *.bc";
static const char sources[] = "*.[cCimsS] *.cc *.cp *.cpp *.CPP *.cxx *.c++ *.cppm *.ii *.mm";

/* Clang links for these with GNU ld unless it is told otherwise, as the link step assumes. */
static const char usual_targets[] = "x86_64-*linux-gnu i?86-*linux-gnu aarch64-*linux-gnu";

/* Where Autoconf, CMake and Meson put their test programs. */
static const char probe_files[] = "conftest* conftst* cmTC_* CMakeC*CompilerId.*";
static const char probe_paths[] = "*/CMakeFiles/CMakeTmp/* */CMakeFiles/CMakeScratch/* "
                                  "*/CMakeFiles/cmTC_* */meson-private/*";

bool is_plugin_flag(const char *word) {
  return is_among(word, "-fplugin=instr.so -fplugin=*/instr.so -fpass-plugin=instr.so "
                        "-fpass-plugin=*/instr.so -fplugin-arg-instr-*");
}

const char *feedback_named_by(const char *word) {
  return is_among(word, "-fplugin-arg-instr-use=*") ? strchr(word, '=') + 1 : NULL;
}

static bool belongs_to_probe(const char *path) {
  char *folder = path[0] == '/' ? NULL : get_current_dir_name();
  char *whole = concat(folder ? folder : "", "/", path, NULL);
  bool found = is_among(lbasename(path), probe_files) || is_among(whole, probe_paths);
  free(whole);
  free(folder);
  return found;
}

/* State that is needed only while the arguments are being read. */
typedef struct {
  const char *language; /* The value of the latest -x. */
  bool has_linker_input;
  bool stops_early;
  bool stops_at_objects;
  bool is_partial_link;
} reading;

static void read_input(compiler_arguments *line, reading *state, const char *path) {
  bool by_name = strcmp(state->language, "none") == 0;
  if (by_name ? is_among(path, headers) : is_among(state->language, "*-header"))
    return;
  state->has_linker_input = true;
  bool is_ir = by_name ? is_among(path, ir_files) : strcmp(state->language, "ir") == 0;
  line->has_ir_input |= is_ir;
  if (!by_name || is_ir || is_among(path, sources))
    line->sources[line->source_count++] = path;
  line->is_probe |= belongs_to_probe(path);
}

/* `value` is the next word if the option takes it, else NULL. */
static void read_option(compiler_arguments *line, reading *state, const char *option,
                        const char *value) {
  if (is_among(option, "-o* --output") && !is_among(option, "-obj[ce]*"))
    line->output = value ? value : option + strlen("-o");
  else if (is_among(option, "-x* --language"))
    state->language = value ? value : option + strlen("-x");
  else if (is_among(option, "-O*"))
    line->level = option;
  else if (is_among(option, "-m32 -m64"))
    line->is_32_bit = strcmp(option, "-m32") == 0;
  state->has_linker_input |= is_among(option, "-l* -Wl,* -Xlinker");
  state->stops_early |= is_among(option, makes_no_object);
  state->stops_at_objects |= is_among(option, "-c --compile");
  state->is_partial_link |= is_among(option, "-r -Wl,-r -Wl,--relocatable");
  line->is_static |= is_among(option, "-static --static -static-pie");
  line->is_verbose |= is_among(option, "-v --verbose -###");
  line->is_training |= is_among(option, "-fplugin-arg-instr-create=*");
  line->wants_remarks |= is_among(option, "-Rpass=*instr* -Rpass=.\\*");
  line->has_own_linker |= is_among(option, "-B* --ld-path=* -fuse-ld=*/*");
  if (is_among(option, "-target --target=*"))
    line->target = strchr(option, '=') ? strchr(option, '=') + 1 : value;
  if (is_among(option, "-fuse-ld=*"))
    line->linker = option + strlen("-fuse-ld=");
  if (is_among(option, "-flto -flto=* -fno-lto"))
    line->lto = option;
  line->uses_feedback |= feedback_named_by(option) != NULL;
}

compiler_arguments read_compiler_arguments(char **argv) {
  int count = countargv(argv);
  char **words = argv;
  expandargv(&count, &words);
  compiler_arguments line = {.words = words == argv ? dupargv(argv) : words,
                             .sources = (const char **)allocate((size_t)count, sizeof(char *)),
                             .level = "-O0"};
  reading state = {.language = "none"};
  bool only_inputs = false;
  for (int i = 1; i < count; i++) {
    const char *word = line.words[i];
    if (only_inputs || word[0] != '-' || !word[1])
      read_input(&line, &state, word);
    else if (strcmp(word, "--") == 0)
      only_inputs = true;
    else
      read_option(&line, &state, word,
                  i + 1 < count && is_among(word, takes_value) ? line.words[++i] : NULL);
  }
  if (line.target) {
    line.is_not_linux = !strstr(line.target, "linux");
    line.has_own_linker |= !is_among(line.target, usual_targets);
  }
  line.is_probe |= line.output && belongs_to_probe(line.output);
  line.makes_objects = state.stops_at_objects && !state.stops_early;
  line.links = state.has_linker_input && !state.stops_at_objects && !state.stops_early &&
               !state.is_partial_link;
  return line;
}

void free_compiler_arguments(compiler_arguments *line) {
  freeargv(line->words);
  free((void *)line->sources);
}

static char *default_object(const char *source) {
  char *name = xstrdup(lbasename(source));
  char *dot = strrchr(name, '.');
  if (dot)
    *dot = '\0';
  return reconcat(name, name, ".o", NULL);
}

path_list outputs_of(const compiler_arguments *line) {
  path_list outputs = {0};
  if (line->output || line->links) {
    append_path(&outputs, line->output ? line->output : "a.out");
    return outputs;
  }
  for (size_t i = 0; i < line->source_count; i++) {
    char *name = default_object(line->sources[i]);
    append_path(&outputs, name);
    free(name);
  }
  return outputs;
}
