// The transformations that follow inlining. Most come last, or LLVM's own passes would undo them.
#ifndef INSTR_FINISH_H
#define INSTR_FINISH_H

#include "predictability.h"
#include "vector_versions.h"

#include <llvm/IR/PassManager.h>

namespace instr {

void prepareVectorising(llvm::Module &module, llvm::ModuleAnalysisManager &analyses,
                        const Options &options, VectorVersions &versions);

void finishOptimising(llvm::Module &module, llvm::ModuleAnalysisManager &analyses,
                      const Options &options, const Predictability &predictability,
                      VectorVersions &versions);

} // namespace instr
#endif
