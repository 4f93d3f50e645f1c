// The shape of branch that can be if-converted. Training samples how well such a branch predicts.
#ifndef INSTR_SITES_DIAMOND_H
#define INSTR_SITES_DIAMOND_H

#include <llvm/IR/Instructions.h>

#include <array>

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

// The same for one basic block, apart from its terminator.
bool canPredicateArm(const llvm::BasicBlock &arm);

// Whether the instruction is fast, and can run in any case just as it is.
bool isCheapToSpeculate(const llvm::Instruction &instruction);

// The value that `phi`, in the join, gets along the branch's successor number `way`.
llvm::Value *incoming(const llvm::PHINode &phi, const Diamond &diamond,
                      const llvm::BranchInst &branch, unsigned way);

// The size of the scratch variable that an arm accesses when the branch would not have taken it.
constexpr unsigned ScratchSize = 8;

// Whether this is a load or store that can be sent to the scratch variable.
bool isPlainAccess(const llvm::Instruction &instruction);

} // namespace instr
#endif
