// LLVM unrolls a loop of known length completely only if the result is small, however hot it is.
#ifndef INSTR_TRANSFORM_FULL_UNROLLING_H
#define INSTR_TRANSFORM_FULL_UNROLLING_H

#include <llvm/IR/PassManager.h>

namespace instr {

// Unrolls the larger ones that are hot enough. Call this between inlining and vectorising.
void unrollHotLoops(llvm::Function &function, llvm::FunctionAnalysisManager &analyses,
                    double instructionPrice);

} // namespace instr
#endif
