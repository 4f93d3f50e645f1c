// A second version of a hot function, for processors with AVX2, which is chosen at run time.
#ifndef INSTR_TRANSFORM_AVX2_CLONES_H
#define INSTR_TRANSFORM_AVX2_CLONES_H

#include <llvm/IR/PassManager.h>

namespace instr {

// Call this between inlining and vectorising. It clones the function if it might gain.
void proposeAvx2Clone(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

// Call this after optimisation. It keeps the clones that have come out cheaper, makes their
// originals call them, and erases the rest.
void chooseAvx2Clones(llvm::Module &module, llvm::FunctionAnalysisManager &analyses);

} // namespace instr
#endif
