// Faster dispatch for hot switches. These run last, since SimplifyCFG would undo them.
#ifndef INSTR_DISPATCH_H
#define INSTR_DISPATCH_H

#include "options.h"

#include <llvm/IR/PassManager.h>

namespace instr {

void improveSwitches(llvm::Function &function, llvm::FunctionAnalysisManager &analyses,
                     uint64_t hotCount, const Options &options);

} // namespace instr
#endif
