/* Works out what a compiler's command line will do. */
#ifndef INSTR_CC_LINE_H
#define INSTR_CC_LINE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  char **words;         /* With response files expanded. The other strings point into these. */
  const char **sources; /* The inputs that are not headers, objects or libraries. */
  size_t source_count;
  const char *output; /* NULL without -o. */
  bool makes_objects; /* -c, with nothing that stops earlier. */
  bool links;         /* Makes an executable or a shared library. */
  bool is_probe;      /* A build system is trying out the compiler. */
  bool has_ir_input;  /* Some input is LLVM IR, as text or bitcode. */
  bool is_static;
  bool is_32_bit;
  bool is_verbose;
  bool optimises;
  bool uses_feedback;
} compiler_line;

/* `argv` ends in NULL, and argv[0] is ignored. */
compiler_line read_compiler_line(char **argv);
void free_compiler_line(compiler_line *line);

/* Whether the word loads instr.so or gives it an argument. */
bool is_plugin_flag(const char *word);

#endif
