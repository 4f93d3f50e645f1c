/* Works out what a linker's command line will do. */
#ifndef INSTR_LINK_LINK_LINE_H
#define INSTR_LINK_LINK_LINE_H

#include "support/path_list.h"
#include "support/process.h"

/* An object file or an archive on the line, whether it is named by its path or by -l. */
typedef struct {
  size_t word; /* Its index among the words. */
  char *path;
} link_input;

typedef struct {
  word_list words; /* For the linker. Response files are expanded, and -l is joined to its name. */
  link_input *inputs;
  size_t input_count;
  const char *output;
  const char *obstacle; /* An option that could mean something else under LTO, or NULL. */
  const char *loader;   /* The dynamic linker that the output will name, or NULL. */
  bool is_program;      /* The output is no shared library. */
  bool is_position_independent;
  bool has_version_script;
  bool keeps_relocations;
  bool has_cxx_library;
  bool has_lto_options;
  bool has_own_order;      /* It says in which order the functions go. */
  bool has_run_path;       /* It has -rpath. */
  bool lists_dependencies; /* It has --dependency-file. */

  /* What `instr cc` tells the link step, by options that start with --instr-. */
  char *clang;
  char *target_option; /* Clang's --target=, or NULL. */
  char *linker;        /* The name in the build's -fuse-ld, or NULL. */
  char *retry;         /* To be created if the link needs the machine code that some input lacks. */
  char *log;           /* That of `instr pgo`, or NULL. */
  char *remark_file;   /* Where LTO is to save its remarks, or NULL. */
  path_list feedback;
  word_list llvm_options; /* For the optimiser in the link. */
  bool wants_full_lto;
  bool wants_thin_lto;
  bool no_lto;
  bool wants_system_allocator;
  bool wants_mimalloc;
  bool no_huge_pages;
  bool remarks;
} link_line;

/* `argv` ends in NULL, and argv[0] is ignored. */
link_line read_link_line(char **argv);
void free_link_line(link_line *line);

#endif
