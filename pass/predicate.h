// If-conversion: removes a branch that predicts badly by running both of its arms.
#ifndef INSTR_PREDICATE_H
#define INSTR_PREDICATE_H

#include <array>

namespace llvm {
class BasicBlock;
class BranchInst;
class Function;
} // namespace llvm

namespace instr {

// A conditional branch whose two edges meet again after at most one basic block each. The arms are
// in the order of the branch's successors. One is null if its edge goes straight to the join.
struct Diamond {
  llvm::BasicBlock *join = nullptr;
  std::array<llvm::BasicBlock *, 2> arms{};
};

// The result's `join` is null if the branch does not have this shape.
Diamond diamondOf(const llvm::BranchInst &branch);

// Whether both arms are cheap and safe enough to run always. Probes in them are ignored.
bool canPredicate(const llvm::BranchInst &branch);

// If-converts every branch that is marked unpredictable and that canPredicate accepts.
void predicateBranches(llvm::Function &function);

} // namespace instr
#endif
