// A second version of a hot function, for processors with AVX2, which is chosen at run time.
#ifndef INSTR_TRANSFORM_AVX2_CLONES_H
#define INSTR_TRANSFORM_AVX2_CLONES_H

#include <llvm/IR/PassManager.h>

namespace instr {

// Call this between inlining and vectorising. It vectorises two trial copies of the function, one
// of them for AVX2. If that one is cheaper enough, the function hands its calls on to such a clone.
void tryAvx2Clone(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

} // namespace instr
#endif
