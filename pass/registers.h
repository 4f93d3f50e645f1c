// Undoes the forms that LLVM's optimiser prefers but that cost a hot loop registers and moves.
#ifndef INSTR_REGISTERS_H
#define INSTR_REGISTERS_H

#include <llvm/IR/PassManager.h>

namespace instr {

// After optimisation, since InstCombine, GVN and LICM would each restore their form.
void spareRegisters(llvm::Function &function, llvm::FunctionAnalysisManager &analyses,
                    uint64_t hotCount);

// For a training build, which has no counts: every loop is taken to be hot.
void spareRegistersInLoops(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

} // namespace instr
#endif
