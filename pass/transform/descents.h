#ifndef INSTR_TRANSFORM_DESCENTS_H
#define INSTR_TRANSFORM_DESCENTS_H

#include <llvm/IR/PassManager.h>

namespace instr {

// In hot loops that descend a binary tree, prefetches both children before one has been chosen.
void prefetchChildren(llvm::Function &function, llvm::FunctionAnalysisManager &analyses,
                      uint64_t hotCount);

} // namespace instr
#endif
