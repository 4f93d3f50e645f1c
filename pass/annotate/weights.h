#ifndef INSTR_ANNOTATE_WEIGHTS_H
#define INSTR_ANNOTATE_WEIGHTS_H

#include "match/match.h"

namespace instr {

// Sets branch weights in proportion to `counts`, unless they are all 0.
void setCounts(llvm::Instruction &instruction, llvm::ArrayRef<uint64_t> counts);

// The same, for shares of at most 1.
void setShares(llvm::Instruction &instruction, llvm::ArrayRef<double> shares);

// How often a branch or select goes its rarer way, if it has weights.
std::optional<double> rarerShareOf(const llvm::Instruction &instruction);

// Weights every branch, switch, select and invoke that ran.
void setWeights(const FunctionSites &sites, const Match &match);

// Jump-threads `&&` and `||` where Clang computes their value with a phi and then branches on it.
// When the left operand settles the result, control goes straight to the target. SimplifyCFG would
// do the same, but would not subtract those executions from the weights of the remaining branch.
void threadKnownOutcomes(const FunctionSites &sites, Match &match);

} // namespace instr
#endif
