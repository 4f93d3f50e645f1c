// Two transformations that make calls cheaper for hot code. Call them after all inlining.
#ifndef INSTR_TRANSFORM_CHEAP_CALLS_H
#define INSTR_TRANSFORM_CHEAP_CALLS_H

#include <llvm/IR/PassManager.h>

namespace instr {

// `plt`: the library functions that hot code calls are reached through the GOT, which spares the
// jump in the PLT. They are then bound when the program is loaded, and training has shown that they
// exist.
void bypassPlt(llvm::Function &function, llvm::FunctionAnalysisManager &analyses,
               uint64_t hotCount);

// `cold-calls`: an internal function that hot code calls only rarely saves the registers that it
// uses, so that its callers need not keep their values out of them.
void preserveRegistersIfRare(llvm::Function &function, llvm::FunctionAnalysisManager &analyses,
                             uint64_t hotCount);

} // namespace instr
#endif
