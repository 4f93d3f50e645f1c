// Finds the conditions that steer a walk through memory, such as a tree descent or a binary search.
#ifndef INSTR_SITES_LOAD_CHAINS_H
#define INSTR_SITES_LOAD_CHAINS_H

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Instructions.h>

namespace instr {

// For unoptimised IR. Whether `branch` heads a diamond, and its condition in the next iteration
// depends on a load whose address the arms compute. It is false in a loop that has a pragma.
bool isOnLoadChain(const llvm::BranchInst &branch, const llvm::LoopInfo &loops,
                   const llvm::DominatorTree &tree);

// For optimised IR. Whether `condition` depends on a load, and a load's address on `chosen`.
bool standsBetweenLoads(const llvm::Value &condition, const llvm::Instruction &chosen);

} // namespace instr
#endif
