// Undoes the forms that LLVM's optimiser prefers but that cost a hot loop registers and moves.
#ifndef INSTR_TRANSFORM_REGISTER_PRESSURE_H
#define INSTR_TRANSFORM_REGISTER_PRESSURE_H

#include <llvm/IR/PassManager.h>

namespace instr {

// Call this after optimisation, or InstCombine, GVN and LICM would bring their forms back.
void spareRegisters(llvm::Function &function, llvm::FunctionAnalysisManager &analyses,
                    uint64_t hotCount);

// For a training build, which has no counts: every loop is taken to be hot.
void spareRegistersInLoops(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

} // namespace instr
#endif
