/* What `instr cc --use` does so that the link can optimise the whole program; see tools/link. */
#ifndef INSTR_DRIVER_CC_LTO_H
#define INSTR_DRIVER_CC_LTO_H

#include "driver/cc_arguments.h"
#include "driver/cc_toolchain.h"
#include "support/process.h"

/* What the compiled objects hold. Temporary ones need no machine code, unless the link fails. */
typedef enum { CODE_ONLY, CODE_AND_IR, IR_ONLY } object_contents;

/* The options of `instr cc` and `instr pgo` that concern the link. */
typedef struct {
  bool no_lto;
  bool no_huge_pages;
  const char *allocator; /* NULL unless it was given. */
} link_options;

#define BAD_ALLOCATOR "--allocator takes auto, system or mimalloc, not"

bool is_allocator_name(const char *name);

/* A zeroed plan changes nothing. */
typedef struct {
  object_contents objects;
  bool has_link_step; /* instr-ld stands in for the linker. */
  bool loads_plugin;  /* The build has its own linker and LTO, which only get instr's passes. */
  link_options options;
  bool is_retry;
  const char *log; /* Where the link step says what it chose, or NULL. */
  char *scratch;   /* The folder in which the link step asks for machine code, with IR_ONLY. */
} lto_plan;

lto_plan plan_lto(const compiler_arguments *line, link_options options);
void add_lto_options(word_list *list, const lto_plan *plan, const toolchain *tools,
                     const compiler_arguments *line);

/* Has Clang give the linker one word, which is the three parts joined. */
void add_for_linker(word_list *list, const char *option, const char *value, const char *more);

/* Follows a run of Clang that ended with *status, which it may turn into a failure. Returns whether
 * Clang must run again, with the plan as it now is. */
bool finish_lto(lto_plan *plan, const compiler_arguments *line, int *status);

#endif
