// Recognises a call in tail position: one that is followed by a straight path to a return.
#ifndef INSTR_SUPPORT_TAIL_POSITION_H
#define INSTR_SUPPORT_TAIL_POSITION_H

#include <llvm/IR/Instructions.h>

namespace instr {

// The code between a call and a return, which may pass through unconditional branches.
struct ReturnPath {
  llvm::CallInst *call = nullptr;
  llvm::SmallVector<llvm::Instruction *, 8> instructions; // Without branches, phis and the return.
  llvm::ReturnInst *exit = nullptr;
  llvm::SmallDenseMap<llvm::Value *, llvm::Value *> phis; // The value of each phi on this path.

  llvm::Value *resolve(llvm::Value *value) const;
  // Null if the function returns void.
  llvm::Value *returned() const { return resolve(exit->getReturnValue()); }
  // Whether the function returns the call's result, or nothing that matters.
  bool returnsResult() const;
};

// Fails at a conditional branch, and at an instruction that `canPass` rejects.
std::optional<ReturnPath> pathToReturn(llvm::CallInst &call,
                                       llvm::function_ref<bool(const llvm::Instruction &)> canPass);

// The call or invoke of a function that `block` ends with, ignoring what `canPass` accepts.
llvm::CallBase *lastCallIn(llvm::BasicBlock &block,
                           llvm::function_ref<bool(const llvm::Instruction &)> canPass);

} // namespace instr
#endif
