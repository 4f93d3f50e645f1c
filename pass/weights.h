#ifndef INSTR_WEIGHTS_H
#define INSTR_WEIGHTS_H

#include "match.h"

namespace instr {

// Sets branch weights in proportion to `counts`, unless they are all 0.
void setCounts(llvm::Instruction &instruction, llvm::ArrayRef<uint64_t> counts);

// Weights every branch, switch, select and invoke that ran.
void setWeights(const FunctionSites &sites, const Match &match);

// Where `&&` or `||` yields a value that is then branched on, sends the outcomes that the left
// operand settles straight to their target. SimplifyCFG would too, but would leave their share in
// the weights of the branch.
void threadKnownOutcomes(const FunctionSites &sites, const Match &match);

} // namespace instr
#endif
