// Instruments a module for collect=memory-trace and collect=call-trace.
#ifndef INSTR_TRACE_COPY_H
#define INSTR_TRACE_COPY_H

#include "unit.h"

#include <llvm/IR/PassManager.h>

namespace instr {

void addTraces(llvm::Module &module, llvm::FunctionAnalysisManager &analyses, Unit &unit);

} // namespace instr
#endif
