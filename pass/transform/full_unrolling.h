// LLVM unrolls a loop of known length completely only if the result is small, however hot it is.
#ifndef INSTR_TRANSFORM_FULL_UNROLLING_H
#define INSTR_TRANSFORM_FULL_UNROLLING_H

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/LoopInfo.h>

namespace instr {

// A longer loop is better left to the loop vectoriser.
constexpr unsigned MaxUnrolledTrips = 16;

// Whether the loop is of a kind that is unrolled. The programmer's pragmas take precedence.
bool mayUnroll(const llvm::Loop &loop, const llvm::DominatorTree &tree);

// A loop's size, and the instructions that it ran in training.
class LoopWeight {
public:
  LoopWeight(const llvm::Loop &loop, const llvm::BlockFrequencyInfo &counts);
  bool paysToUnroll(size_t copies, double instructionPrice) const;

private:
  size_t size = 0;
  double work = 0;
};

// Unrolls the larger ones that are hot enough. Call this between inlining and vectorising.
void unrollHotLoops(llvm::Function &function, llvm::FunctionAnalysisManager &analyses,
                    double instructionPrice);

} // namespace instr
#endif
