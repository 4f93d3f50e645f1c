// Removes a branch that predicts badly by running both its arms.
#ifndef INSTR_PREDICATE_H
#define INSTR_PREDICATE_H

#include <array>

namespace llvm {
class BasicBlock;
class BranchInst;
class Function;
} // namespace llvm

namespace instr {

// A branch whose ways meet again at once. Either arm may be null, where that way leads straight to
// the join.
struct Diamond {
  llvm::BasicBlock *join = nullptr;
  std::array<llvm::BasicBlock *, 2> arms{};
};

// Without a join, if the branch is of another shape.
Diamond diamondOf(const llvm::BranchInst &branch);

// Whether the arms are short and simple enough. Probes in them are ignored.
bool canPredicate(const llvm::BranchInst &branch);

// Does it to each such branch that is marked !unpredictable.
void predicateBranches(llvm::Function &function);

} // namespace instr
#endif
