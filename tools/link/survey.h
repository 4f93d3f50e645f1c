/* Decides which object files of a link are replaced by their IR, and for which kind of LTO. */
#ifndef INSTR_LINK_SURVEY_H
#define INSTR_LINK_SURVEY_H

#include "driver/object_ir.h"
#include "link/link_line.h"

typedef struct {
  bool has_ir;
  size_t first_object; /* Objects are numbered along the line. */
} surveyed_input;

typedef struct {
  const char *obstacle; /* Why there can be no LTO, or NULL. */
  size_t ir_count;      /* The objects that are replaced. */
  uint64_t instruction_count;
  uint64_t largest_instruction_count;
  unsigned llvm_major;
  unsigned optimisation_level;
  bool has_executable_stack; /* An object does not say that it needs none, as GNU ld requires. */
  bool has_bitcode;          /* Some input is plain bitcode, so the build has its own LTO. */
  bool lacks_machine_code;   /* Some input has only IR. */
  surveyed_input *inputs;
  /* The objects before this one keep their machine code if they have constructors. */
  size_t first_free_object;
} survey;

/* The caller frees `inputs`. */
survey survey_inputs(const link_line *line);

/* Whether the object with this number is replaced. If so, sets *ir. */
bool is_replaced(const survey *found, const object_file *object, size_t number, object_ir *ir);

/* Full LTO makes the better program, but takes one core and memory for the whole of it. */
bool suits_full_lto(const survey *found);

#endif
