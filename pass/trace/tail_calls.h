// Finds the calls that must still be able to become jumps once they are traced.
#ifndef INSTR_TRACE_TAIL_CALLS_H
#define INSTR_TRACE_TAIL_CALLS_H

#include <llvm/IR/Instructions.h>

namespace instr {

// Duplicates shared returns, so that each call that may become a jump is directly followed by one.
void exposeTailCalls(llvm::Function &function);

// The call just before `exit`, if it may become a jump. Nothing may be inserted between the two.
llvm::CallInst *tailCallBefore(llvm::ReturnInst &exit);

} // namespace instr
#endif
