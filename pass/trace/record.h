// Makes traced code record its events.
#ifndef INSTR_TRACE_RECORD_H
#define INSTR_TRACE_RECORD_H

#include "trace/module.h"

#include <llvm/Analysis/TargetLibraryInfo.h>

namespace instr {

// `blocks` are the traced copy of `original`, which is entered at `start`.
void recordEvents(Tracing &tracing, llvm::Function &original,
                  const llvm::TargetLibraryInfo &library, llvm::ArrayRef<llvm::BasicBlock *> blocks,
                  llvm::Instruction *start);

} // namespace instr
#endif
