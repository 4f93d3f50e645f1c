#ifndef INSTR_STRIP_MINE_H
#define INSTR_STRIP_MINE_H

#include "counters.h"

#include <llvm/IR/PassManager.h>

namespace instr {

// Takes the counters out of each simple counted loop, so that it can still be vectorised. The loop
// runs in strips and adds each strip's counts, so a kill loses at most one strip.
void countByStrips(llvm::Function &function, llvm::MutableArrayRef<Count> counts,
                   llvm::FunctionAnalysisManager &analyses);

} // namespace instr
#endif
