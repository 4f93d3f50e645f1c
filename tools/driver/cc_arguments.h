/* Works out what a compiler's command line will do. */
#ifndef INSTR_DRIVER_CC_ARGUMENTS_H
#define INSTR_DRIVER_CC_ARGUMENTS_H

#include "support/path_list.h"
#include "support/patterns.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  /* The arguments, with response files expanded. The other strings point into these. */
  char **words;
  const char **sources; /* The inputs that are not headers, objects or libraries. */
  size_t source_count;
  const char *output; /* NULL without -o. */
  bool makes_objects; /* It has -c, and no option that stops earlier. */
  bool links;         /* It links an executable or a shared library. */
  bool is_probe;      /* It is a build system's test of the compiler. */
  bool has_ir_input;  /* Some input is LLVM IR, as text or bitcode. */
  bool is_static;
  bool is_32_bit;
  bool is_verbose;
  bool uses_feedback;
  bool is_training;    /* It has create=, which with use= means the second round. */
  bool wants_remarks;  /* It has -Rpass=instr. */
  bool has_own_linker; /* It names a linker by its path, or a target that may have its own. */
  bool is_not_linux;
  const char *target; /* The value of the last --target, or NULL. */
  const char *linker; /* The value of the last -fuse-ld, or NULL. */
  const char *level;  /* The last -O option, or else -O0. */
  const char *lto;    /* The last -flto or -fno-lto option, or NULL. */
} compiler_arguments;

/* `argv` ends in NULL, and argv[0] is ignored. */
compiler_arguments read_compiler_arguments(char **argv);
void free_compiler_arguments(compiler_arguments *line);

/* The files that a line makes if it links or has -c. */
path_list outputs_of(const compiler_arguments *line);

/* Whether the word matches one of the shell patterns, which stand between spaces. */
static inline bool is_among(const char *word, const char *patterns) {
  return fb_is_among(word, patterns);
}

/* Whether the word loads instr.so or gives it an argument. */
bool is_plugin_flag(const char *word);

/* The path in the word if that is the plugin's `use=` flag, and otherwise NULL. */
const char *feedback_named_by(const char *word);

#endif
