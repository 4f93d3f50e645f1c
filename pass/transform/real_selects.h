// x86 has no conditional move for floating-point registers, so LLVM makes most selects of floats a
// branch again. A select of their bits stays a select.
#ifndef INSTR_TRANSFORM_REAL_SELECTS_H
#define INSTR_TRANSFORM_REAL_SELECTS_H

#include <llvm/IR/PassManager.h>

namespace instr {

// Rewrites the selects that ran `hotCount` times, and often went either way.
void selectRealsAsBits(llvm::Function &function, llvm::FunctionAnalysisManager &analyses,
                       uint64_t hotCount);

} // namespace instr
#endif
