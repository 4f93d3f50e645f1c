/* The constants in the code of the instrumented modules; see public_values.h. */
#ifndef INSTR_RUNTIME_STORAGE_CONSTANTS_H
#define INSTR_RUNTIME_STORAGE_CONSTANTS_H

#include "abi/public_values.h"

bool is_program_constant(uint64_t value);

static inline bool is_public_integer(uint64_t value) {
  return instr_is_plain_integer(value) || is_program_constant(value);
}

#endif
