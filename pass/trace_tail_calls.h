// Finds the calls that must still be able to become jumps once they are instrumented.
#ifndef INSTR_TRACE_TAIL_CALLS_H
#define INSTR_TRACE_TAIL_CALLS_H

#include <llvm/IR/Instructions.h>

namespace instr {

// Gives each call that the back end may turn into a jump a return of its own.
void exposeTailCalls(llvm::Function &function);
// The call that a return belongs to, if it may become a jump. Nothing may go between the two.
llvm::CallInst *tailCallBefore(llvm::ReturnInst &exit);

} // namespace instr
#endif
