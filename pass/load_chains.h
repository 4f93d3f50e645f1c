// Finds the conditions that steer a walk through memory, such as a tree descent or a binary search.
#ifndef INSTR_LOAD_CHAINS_H
#define INSTR_LOAD_CHAINS_H

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Instructions.h>

namespace instr {

// Before optimisation. Whether `branch` chooses between short arms, and what they compute leads by
// way of a load to its own condition on the loop's next trip. A loop with a pragma is left alone.
bool isOnLoadChain(const llvm::BranchInst &branch, const llvm::LoopInfo &loops,
                   const llvm::DominatorTree &tree);

// After optimisation. Whether loads come before `condition`, and one waits for `chosen`.
bool standsBetweenLoads(const llvm::Value &condition, const llvm::Instruction &chosen);

} // namespace instr
#endif
