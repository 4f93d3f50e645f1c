// Hands the targets of indirect calls to LLVM's indirect-call promotion, which runs both in this
// compilation and in an LTO link.
#ifndef INSTR_ANNOTATE_CALL_TARGETS_H
#define INSTR_ANNOTATE_CALL_TARGETS_H

#include "match/matched_function.h"

#include <llvm/IR/PassManager.h>

namespace instr {

// Lists the hottest targets at each indirect call, leaving out those that it would be unsafe to
// call directly, and labels the module's functions so that promotion can find them.
void annotateCallTargets(llvm::Module &module, llvm::FunctionAnalysisManager &analyses,
                         Compilation &compilation, const ProfileLookup &feedback,
                         const MatchedFunctions &subjects);

// A clone inherits the label of its original, so promotion might compare a pointer with the clone,
// which it never equals. This gives the clones made since labelling their own labels.
void relabelClones(llvm::Module &module);

} // namespace instr
#endif
