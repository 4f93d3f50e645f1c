// The transformations that follow inlining. Most come last, or LLVM's own passes would undo them.
#ifndef INSTR_TRANSFORM_AFTER_INLINING_H
#define INSTR_TRANSFORM_AFTER_INLINING_H

#include <llvm/IR/PassManager.h>

namespace instr {

// Runs between inlining and vectorising.
void prepareVectorising(llvm::Module &module, llvm::ModuleAnalysisManager &analyses);

// The same before an LTO link. If that will call `prepareVectorising`, it is left all cloning for
// AVX2, and otherwise only the functions that it may yet inline into.
void prepareLink(llvm::Module &module, llvm::ModuleAnalysisManager &analyses, bool linkVectorises);

// Runs after all of LLVM's optimiser, and carries out the pending transformations of IR.
void finishOptimising(llvm::Module &module, llvm::ModuleAnalysisManager &analyses);

// Whether any of those is pending.
bool needsFinishing(const llvm::Module &module);

} // namespace instr
#endif
