// The code that runs between a call and its caller's return, where that has no effect but probes.
//
// In a plain build such code is often optimised away, which leaves the call in tail position:
//
//   error = walk(next); if (error) { empty_hook(); return error; } return 0;
//
// In a training build the probes keep it alive.
#ifndef INSTR_LOWER_CONTINUATION_H
#define INSTR_LOWER_CONTINUATION_H

#include "support/may_not_return.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace instr {

// Whether the instruction neither traps nor touches memory, whatever its operands are.
bool canRunAnywhere(const llvm::Instruction &instruction);

class Effects {
public:
  // Whether the instruction does nothing that the program can observe. Probes do not count, neither
  // here nor in a function that is called.
  bool isHarmless(const llvm::Instruction &instruction);

private:
  llvm::DenseMap<const llvm::Function *, bool> harmlessFunctions;
};

class Continuation {
public:
  // Fails unless every instruction that can follow `call` is harmless.
  static std::optional<Continuation> of(llvm::CallBase &call, Effects &effects,
                                        const MayNotReturn &returning);

  llvm::CallBase &call() const { return *llvm::cast<llvm::CallBase>(instructions.front()); }

  // Copies the call and its continuation to new blocks of `function`, and returns those, with the
  // call's first. `copies` gains each instruction's copy, and may give values to use for the
  // inputs.
  llvm::SmallVector<llvm::BasicBlock *> copyInto(llvm::Function &function,
                                                 llvm::ValueToValueMapTy &copies) const;

  // The call, and then everything that can follow it.
  llvm::SmallSetVector<llvm::Instruction *, 16> instructions;
  // Those that have the same result if they are moved before the call.
  llvm::SmallPtrSet<const llvm::Instruction *, 4> movable;
  // No path branches or unwinds, and nothing else is called.
  bool isStraight = true;

private:
  void findMovable(const MayNotReturn &returning);
};

} // namespace instr
#endif
