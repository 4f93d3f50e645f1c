// Peels the first trips off a loop that mostly ends within them, though its average is longer.
#ifndef INSTR_PEEL_H
#define INSTR_PEEL_H

#include "sites.h"

#include <llvm/IR/PassManager.h>

namespace instr {

// Before optimisation. The hint for a loop with this histogram, or null.
llvm::Metadata *peelingHint(llvm::LLVMContext &context, const fb_record &trips);

// After inlining and before vectorising, so that short runs skip the set-up for long ones.
void peelHintedLoops(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

} // namespace instr
#endif
