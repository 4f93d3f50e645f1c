// The first pass of an optimising build, which sees the IR as Clang emitted it.
#ifndef INSTR_TRANSFORM_BEFORE_INLINING_H
#define INSTR_TRANSFORM_BEFORE_INLINING_H

#include "match/profile_lookup.h"
#include "support/compilation.h"

#include <llvm/IR/PassManager.h>

namespace instr {

// Matches the module with its feedback, annotates it with counts, and makes the changes that must
// precede LLVM's optimiser. It marks those that come later as pending.
void applyFeedback(llvm::Module &module, llvm::ModuleAnalysisManager &analyses,
                   Compilation &compilation, const ProfileLookup &feedback);

} // namespace instr
#endif
