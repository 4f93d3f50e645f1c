#ifndef INSTR_ANNOTATE_H
#define INSTR_ANNOTATE_H

#include "feedback.h"
#include "unit.h"

#include <llvm/IR/PassManager.h>

namespace instr {

// Sets the profile summary, and each function's entry count, weights and value profiles.
void annotateModule(llvm::Module &module, llvm::ModuleAnalysisManager &analyses, Unit &unit,
                    const Feedback &feedback);

} // namespace instr
#endif
