// Chooses where a function tests its switch, other than on entry.
#ifndef INSTR_TRACE_CROSSINGS_H
#define INSTR_TRACE_CROSSINGS_H

#include "trace_module.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/PassManager.h>

namespace instr {

struct Crossings {
  llvm::MapVector<llvm::BasicBlock *, bool> heads; // Says whether the copy has a way back there.
  llvm::SmallVector<llvm::BasicBlock *> gotos;     // Each holds nothing but a computed goto.
};

// Splits blocks, so that each crossing is at the head of one.
Crossings findCrossings(const Tracing &tracing, llvm::Function &function,
                        llvm::FunctionAnalysisManager &analyses);

} // namespace instr
#endif
