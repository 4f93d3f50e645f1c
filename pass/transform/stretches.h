// Finds straight-line code that could be vectorised if its arrays were known not to overlap.
#ifndef INSTR_TRANSFORM_STRETCHES_H
#define INSTR_TRANSFORM_STRETCHES_H

#include <llvm/IR/Instructions.h>
#include <llvm/IR/PassManager.h>

namespace instr {

// Loads and stores whose addresses differ by constants.
struct AccessedArray {
  llvm::SmallVector<llvm::Instruction *> accesses; // In the order in which they run.
  // Offsets from `origin`: of the lowest byte, of the one past the highest, and of scalar stores.
  int64_t start = 0;
  int64_t end = 0;
  llvm::SmallVector<int64_t> storeOffsets;
  int64_t storeSize = 0;

  llvm::Value *origin() const { return llvm::getLoadStorePointerOperand(accesses.front()); }
};

// Instructions of one basic block, from `first` to `last`, that always run together. The origins of
// its arrays can be computed before it, from nothing that it loads.
struct Stretch {
  llvm::Instruction *first;
  llvm::Instruction *last;
  double count; // How often it ran in training.
  llvm::SmallVector<AccessedArray, 0> arrays;
  llvm::SmallVector<std::pair<size_t, size_t>> pairs; // Of arrays that must not overlap.
};

llvm::SmallVector<Stretch, 0>
findStretches(llvm::Function &function, llvm::FunctionAnalysisManager &analyses, double leastCount);

} // namespace instr
#endif
