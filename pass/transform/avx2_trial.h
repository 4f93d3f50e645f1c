// Finds out what a function would gain from AVX2, by vectorising trial copies of it.
#ifndef INSTR_TRANSFORM_AVX2_TRIAL_H
#define INSTR_TRANSFORM_AVX2_TRIAL_H

#include <llvm/IR/PassManager.h>

#include <optional>

namespace instr {

// Work is in the units of `estimatedTime`.
struct Avx2Trial {
  double before = 0;
  double saved = 0; // It may be negative.
  // The loops that the version for AVX2 must leave scalar, for `makeAvx2Version`.
  llvm::SmallVector<unsigned> scalarLoops;
};

// A generous guess at the work that AVX2 could save, which is much quicker than a trial.
double mostSavedByAvx2(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

// Gives nothing if the version for AVX2 could raise more floating-point exceptions.
std::optional<Avx2Trial> tryAvx2(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

} // namespace instr
#endif
