// Finds the instructions that control may not pass exactly once for each time that it reaches them.
//
// Counts are conserved along a path only if everything on it runs to its end exactly once. A call
// may instead exit, throw, longjmp, fork or block for good.
#ifndef INSTR_SUPPORT_MAY_NOT_RETURN_H
#define INSTR_SUPPORT_MAY_NOT_RETURN_H

#include <llvm/ADT/DenseSet.h>

namespace llvm {
class Function;
class Instruction;
class Module;
} // namespace llvm

namespace instr {

// Whether the instruction is one of those. A call is judged by its attributes alone.
bool mayStop(const llvm::Instruction &instruction);

class MayNotReturn {
public:
  explicit MayNotReturn(const llvm::Module &module);

  // Like instr::mayStop, but knows which of the module's own functions always return.
  bool mayStop(const llvm::Instruction &instruction) const;

private:
  llvm::DenseSet<const llvm::Function *> returning;
};

// The definition that a call is sure to reach, if this module has it.
const llvm::Function *definedCallee(const llvm::Instruction &instruction);

} // namespace instr
#endif
