// Steps of a cursor by a length that is read at the cursor, as in `p += length[*p]`.
#ifndef INSTR_SITES_CURSOR_STEPS_H
#define INSTR_SITES_CURSOR_STEPS_H

#include <llvm/IR/Instruction.h>

namespace instr {

// For unoptimised IR. Whether this is the addition in such a step.
bool advancesCursor(const llvm::Instruction &instruction);

inline llvm::Use &stepOf(llvm::Instruction &addition) {
  return addition.getOperandUse(1);
}

} // namespace instr
#endif
