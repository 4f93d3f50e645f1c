// x86 computes with a pair of floats in a register of four, and the other two lanes hold zeros or
// leftovers. They raise exceptions too: any division does 0/0 there. LLVM makes such pairs once a
// loop's length is known, so they appear where a plain build has none.
#ifndef INSTR_TRANSFORM_SPARE_LANES_H
#define INSTR_TRANSFORM_SPARE_LANES_H

#include <llvm/IR/PassManager.h>

namespace instr {

// Has the spare lanes repeat the pair. Call this after the last pass that vectorises.
void fillSpareLanes(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

} // namespace instr
#endif
