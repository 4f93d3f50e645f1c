#ifndef INSTR_LOWER_H
#define INSTR_LOWER_H

#include "counters.h"
#include "tail_calls.h"

namespace llvm {
class BlockFrequencyInfo;
class BranchProbabilityInfo;
} // namespace llvm

namespace instr {

struct Lowering {
  const Training &training;
  const Returning &returning;
  const CallSet &tailCalls;
  Image &image;
  ModuleData &data;
};

// Replaces a function's probes with counters on the edges off a spanning tree.
void lowerProbes(llvm::Function &function, const llvm::BlockFrequencyInfo &frequencies,
                 const llvm::BranchProbabilityInfo &probabilities, const Lowering &context);

} // namespace instr
#endif
