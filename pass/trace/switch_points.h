// Chooses a function's crossings: the places, other than its entry, where it tests its switch and
// may move between its original code and its traced copy.
#ifndef INSTR_TRACE_SWITCH_POINTS_H
#define INSTR_TRACE_SWITCH_POINTS_H

#include "trace/module.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/PassManager.h>

namespace instr {

struct Crossings {
  // The blocks that start with a test, and whether the copy can return to the original there.
  llvm::MapVector<llvm::BasicBlock *, bool> heads;
  llvm::SmallVector<llvm::BasicBlock *> gotos; // Each holds nothing but a computed goto.
};

// Splits blocks, so that each crossing is at the head of one.
Crossings findCrossings(const Tracing &tracing, llvm::Function &function,
                        llvm::FunctionAnalysisManager &analyses);

} // namespace instr
#endif
