#ifndef INSTR_LOWER_LOWER_H
#define INSTR_LOWER_LOWER_H

#include "lower/count.h"

#include <llvm/IR/PassManager.h>

namespace instr {

// Replaces a function's probes with counters, placed on the edges that are not in a spanning tree.
void lowerProbes(llvm::Function &function, llvm::FunctionAnalysisManager &analyses,
                 const Lowering &context);

} // namespace instr
#endif
