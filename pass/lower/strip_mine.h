#ifndef INSTR_LOWER_STRIP_MINE_H
#define INSTR_LOWER_STRIP_MINE_H

#include "lower/count.h"

#include <llvm/IR/PassManager.h>

namespace instr {

// Moves the counter updates out of each single-block loop with a known trip count, so that it can
// still be vectorised. The loop is strip-mined and the counters are updated after each strip, so a
// process that is killed loses at most one strip's counts.
void countByStrips(llvm::Function &function, llvm::MutableArrayRef<Count> counts,
                   llvm::FunctionAnalysisManager &analyses);

} // namespace instr
#endif
