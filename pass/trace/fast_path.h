// Builds an inline check: a chain of tests, each of which may leave early.
#ifndef INSTR_TRACE_FAST_PATH_H
#define INSTR_TRACE_FAST_PATH_H

#include "trace/builder.h"

namespace instr {

struct FastPath {
  // Splits the builder's block. The check must end with a branch to `done`.
  explicit FastPath(OwnBuilder &builder) : builder(builder) {
    llvm::BasicBlock *head = builder.GetInsertBlock();
    done = head->splitBasicBlock(builder.GetInsertPoint());
    head->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(head);
  }

  llvm::BasicBlock *addSlowBlock() const {
    return llvm::BasicBlock::Create(done->getContext(), "", done->getParent());
  }

  llvm::BasicBlock *addBlock() const {
    return llvm::BasicBlock::Create(done->getContext(), "", done->getParent(), done);
  }

  void leaveIf(llvm::Value *condition, llvm::BasicBlock *exit, bool isRare = true) const {
    llvm::BasicBlock *next = addBlock();
    if (isRare)
      builder.branchUnlikely(condition, exit, next);
    else
      builder.CreateCondBr(condition, exit, next);
    builder.SetInsertPoint(next);
  }

  OwnBuilder &builder;
  llvm::BasicBlock *done;
};

} // namespace instr
#endif
