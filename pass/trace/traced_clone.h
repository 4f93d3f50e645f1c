// Instruments a module for collect=memory-trace and collect=call-trace.
#ifndef INSTR_TRACE_TRACED_CLONE_H
#define INSTR_TRACE_TRACED_CLONE_H

#include "support/compilation.h"

#include <llvm/IR/PassManager.h>

namespace instr {

void addTraces(llvm::Module &module, llvm::FunctionAnalysisManager &analyses,
               Compilation &compilation);

} // namespace instr
#endif
