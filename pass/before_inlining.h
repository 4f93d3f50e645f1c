// The first pass of an optimising build, which sees the IR as Clang emitted it.
#ifndef INSTR_BEFORE_INLINING_H
#define INSTR_BEFORE_INLINING_H

#include "feedback.h"
#include "unit.h"

#include <llvm/IR/PassManager.h>

namespace instr {

// Matches the module with its feedback, annotates it with counts, and makes the changes that must
// precede LLVM's optimiser. It marks those that come later as pending.
void applyFeedback(llvm::Module &module, llvm::ModuleAnalysisManager &analyses, Unit &unit,
                   const Feedback &feedback);

} // namespace instr
#endif
