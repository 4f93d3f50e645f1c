// Builds the code and data through which traces and dead writes reach the runtime.
#ifndef INSTR_TRACE_BUILDER_H
#define INSTR_TRACE_BUILDER_H

#include "support/globals.h"

#include <llvm/IR/IRBuilder.h>

namespace instr {

// An IRBuilder that marks what it inserts as instrumentation, so that it is never itself traced.
class OwnBuilder : public llvm::IRBuilder<llvm::ConstantFolder, llvm::IRBuilderCallbackInserter> {
public:
  explicit OwnBuilder(llvm::Instruction *position);

  llvm::IntegerType *wordType() const { return word; }
  llvm::Value *toWord(llvm::Value *value);
  llvm::Value *toInt64(llvm::Value *value) { return CreateZExt(toWord(value), getInt64Ty()); }
  llvm::Value *at(llvm::Value *base, int64_t offset);
  llvm::Value *load(llvm::Type *type, llvm::Value *base, int64_t offset = 0);
  // Loads what need not keep its order with other accesses, so that it can be part of a comparison.
  llvm::Value *peek(llvm::Type *type, llvm::Value *base, int64_t offset = 0);
  void store(llvm::Value *value, llvm::Value *base, int64_t offset = 0);
  // Adds to a 64-bit counter that only this thread uses.
  void count(llvm::Value *counter, uint64_t amount);
  llvm::Value *join(llvm::Value *one, llvm::BasicBlock *from, llvm::Value *other,
                    llvm::BasicBlock *otherFrom);
  llvm::CallInst *callRuntime(llvm::StringRef name, llvm::Type *result,
                              llvm::ArrayRef<llvm::Value *> arguments);
  // Calls through a thunk that preserves most registers, so that the code around a rare call need
  // not save them.
  llvm::CallInst *callRarely(llvm::StringRef name, llvm::Type *result,
                             llvm::ArrayRef<llvm::Value *> arguments);

  // Inserts a placeholder instruction. Code that is inserted before it comes ahead of all code that
  // is later inserted before the instruction that follows it.
  llvm::Instruction *createAnchor() {
    return CreateIntrinsic(getVoidTy(), llvm::Intrinsic::donothing, {});
  }

  // Creates a cold block that runs if `condition` holds, and moves the insertion point into it.
  void enterUnlikely(llvm::Value *condition);
  // Ends the current block, which must have no terminator yet, with a branch that is seldom taken.
  void branchUnlikely(llvm::Value *condition, llvm::BasicBlock *rare, llvm::BasicBlock *usual);

private:
  llvm::IntegerType *word;
};

llvm::GlobalVariable *defineData(llvm::Module &module, llvm::Constant *value, bool isConstant);

llvm::GlobalVariable *threadPointer(llvm::Module &module, llvm::StringRef name, size_t stateSize);

} // namespace instr
#endif
