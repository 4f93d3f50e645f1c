// The transformations that follow inlining. Most come last, or LLVM's own passes would undo them.
#ifndef INSTR_TRANSFORM_AFTER_INLINING_H
#define INSTR_TRANSFORM_AFTER_INLINING_H

#include <llvm/IR/PassManager.h>

namespace instr {

void prepareVectorising(llvm::Module &module, llvm::ModuleAnalysisManager &analyses);

void finishOptimising(llvm::Module &module, llvm::ModuleAnalysisManager &analyses);

} // namespace instr
#endif
