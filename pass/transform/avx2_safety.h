// What keeps a function's version for AVX2 from behaving unlike the original.
#ifndef INSTR_TRANSFORM_AVX2_SAFETY_H
#define INSTR_TRANSFORM_AVX2_SAFETY_H

#include <llvm/IR/PassManager.h>

namespace instr {

// Whether a version for AVX2 would compute the same bits, and pass values in the same way.
bool canHaveAvx2Version(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

// A private copy of `function` with the wider instructions, not yet called. `scalarLoops` are the
// positions, in preorder, of loops that must not be vectorised.
llvm::Function &makeAvx2Version(llvm::Function &function, llvm::ArrayRef<unsigned> scalarLoops);

} // namespace instr
#endif
