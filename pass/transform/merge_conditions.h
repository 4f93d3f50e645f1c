// Gives two tests for equality, as in `a[i] == x && a[j] == y`, one branch.
#ifndef INSTR_TRANSFORM_MERGE_CONDITIONS_H
#define INSTR_TRANSFORM_MERGE_CONDITIONS_H

#include <llvm/IR/PassManager.h>

namespace instr {

// Call this after optimisation. It merges the pairs that ran at least `hotCount` times, and whose
// joint outcome is much easier to predict than their separate ones.
void mergeConditions(llvm::Function &function, llvm::FunctionAnalysisManager &analyses,
                     uint64_t hotCount);

} // namespace instr
#endif
