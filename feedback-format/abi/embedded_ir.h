/* The IR that an optimised object file carries for the link.
 *
 * The section is instr's own, so to every other tool the file is an ordinary object. Only instr's
 * link step puts the IR in place of the machine code. */
#ifndef INSTR_ABI_EMBEDDED_IR_H
#define INSTR_ABI_EMBEDDED_IR_H

#include <stdint.h>

#define INSTR_IR_SECTION ".instr.ir"

/* The pass `instr-before-gold` also rewrites the bitcode files in a list, whose name is that of its
 * input with this added. Each path there ends in a null byte. */
#define INSTR_OTHER_FILES_SUFFIX ".others"

/* The section is this header and then LLVM bitcode with a ThinLTO summary. */
struct instr_ir_header {
  /* A hash of the file's bytes before this field and after it, which `instr cc` fills in
   * after a compilation. A tool such as objcopy or `ld -r` changes the machine code but not the IR,
   * and so breaks the seal. It is 0 in the temporary object of a command that also links. */
  uint64_t seal;
  uint32_t instruction_count;
  uint8_t llvm_major;
  uint8_t optimisation_level;
  uint8_t has_constructors; /* Or destructors. */
  uint8_t has_machine_code; /* A temporary object may do without. */
};

#endif
