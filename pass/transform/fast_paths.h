// The `library` transformation: a hot call of the C or C++ library gets a fast path from
// pass/library/ in front of it.
#ifndef INSTR_TRANSFORM_FAST_PATHS_H
#define INSTR_TRANSFORM_FAST_PATHS_H

#include <llvm/IR/PassManager.h>

namespace instr {

// Call this after all inlining.
void addFastPaths(llvm::Module &module, llvm::ModuleAnalysisManager &analyses);

} // namespace instr
#endif
