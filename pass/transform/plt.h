// The `plt` transformation: hot code reaches the C and C++ libraries through the GOT, which spares
// the jump in the PLT. They are then bound when the program is loaded, which is safe for a function
// that training has called.
#ifndef INSTR_TRANSFORM_PLT_H
#define INSTR_TRANSFORM_PLT_H

#include <llvm/IR/PassManager.h>

namespace instr {

// Call this after all inlining. It acts on the calls that ran at least `minCount` times.
void bypassPlt(llvm::Function &function, llvm::FunctionAnalysisManager &analyses,
               uint64_t minCount);

} // namespace instr
#endif
