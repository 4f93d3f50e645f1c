// collect=memory-trace and call-trace.
#ifndef INSTR_TRACE_COPY_H
#define INSTR_TRACE_COPY_H

#include "unit.h"

#include <llvm/IR/PassManager.h>

namespace instr {

void addTraces(llvm::Module &module, llvm::FunctionAnalysisManager &analyses, Unit &unit);

} // namespace instr
#endif
