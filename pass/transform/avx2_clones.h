// Second versions of hot functions, for processors with AVX2, which are chosen at run time.
#ifndef INSTR_TRANSFORM_AVX2_CLONES_H
#define INSTR_TRANSFORM_AVX2_CLONES_H

#include <llvm/IR/PassManager.h>

namespace instr {

// Call this between inlining and vectorising. Those of `candidates` that gain enough from AVX2 get
// two versions, and so do callers that would otherwise ask the processor too often.
void cloneForAvx2(llvm::ArrayRef<llvm::Function *> candidates,
                  llvm::FunctionAnalysisManager &analyses, double instructionPrice);

} // namespace instr
#endif
