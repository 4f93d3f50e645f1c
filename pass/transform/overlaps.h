// LLVM vectorises a loop behind a test that its arrays do not overlap, but has no such test for
// straight-line code. So an unrolled loop that stores through a pointer usually stays scalar.
#ifndef INSTR_TRANSFORM_OVERLAPS_H
#define INSTR_TRANSFORM_OVERLAPS_H

#include <llvm/IR/PassManager.h>

namespace instr {

// Gives such code a vectorised copy behind that test, where that saves more than it costs. Call
// this after LLVM's vectorisers. Without `report` it emits no remark.
void vectoriseUnlessOverlapping(llvm::Function &function, llvm::FunctionAnalysisManager &analyses,
                                double instructionPrice, bool report = true);

} // namespace instr
#endif
