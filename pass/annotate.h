#ifndef INSTR_ANNOTATE_H
#define INSTR_ANNOTATE_H

#include "feedback.h"
#include "predictability.h"

#include <llvm/IR/PassManager.h>

namespace instr {

// Sets the profile summary and each function's counts, and makes the changes that must precede
// LLVM's optimiser.
void annotateModule(llvm::Module &module, llvm::ModuleAnalysisManager &analyses, Unit &unit,
                    const Feedback &feedback, Predictability &predictability);

} // namespace instr
#endif
