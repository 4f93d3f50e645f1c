// The transformations that come last, because LLVM's own passes would undo them.
#ifndef INSTR_FINISH_H
#define INSTR_FINISH_H

#include "predictability.h"

#include <llvm/IR/PassManager.h>

namespace instr {

void finishOptimising(llvm::Module &module, llvm::ModuleAnalysisManager &analyses,
                      const Options &options, const Predictability &predictability);

} // namespace instr
#endif
