// Lets a loop that searches through an array skip sixteen bytes of it at a time.
#ifndef INSTR_TRANSFORM_SCANS_H
#define INSTR_TRANSFORM_SCANS_H

#include <llvm/IR/PassManager.h>

namespace instr {

// Call this after optimisation. It changes the loops whose headers ran `hotCount` times or more.
void widenScans(llvm::Function &function, llvm::FunctionAnalysisManager &analyses,
                uint64_t hotCount);

} // namespace instr
#endif
