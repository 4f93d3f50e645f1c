// What keeps a function's version for AVX2 from behaving unlike the original.
#ifndef INSTR_TRANSFORM_AVX2_SAFETY_H
#define INSTR_TRANSFORM_AVX2_SAFETY_H

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/PassManager.h>

namespace instr {

// Whether a version for AVX2 would compute the same bits, and pass values in the same way.
bool canHaveAvx2Version(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

// Whether the loop could raise more floating-point exceptions if it were vectorised. Vector code
// runs a guarded operation on every lane, and its comparisons raise an exception for a quiet NaN,
// which scalar ones do not.
bool mayRaiseMoreInVectors(const llvm::Loop &loop, const llvm::DominatorTree &tree);

// A private copy of `function` with the wider instructions, not yet called. `scalarLoops` are the
// positions, in preorder, of loops that must not be vectorised.
llvm::Function &makeAvx2Version(llvm::Function &function, llvm::ArrayRef<unsigned> scalarLoops);

} // namespace instr
#endif
