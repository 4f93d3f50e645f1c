#ifndef INSTR_TAIL_CALLS_H
#define INSTR_TAIL_CALLS_H

#include "returning.h"
#include "training.h"

namespace instr {

using CallSet = llvm::DenseSet<const llvm::Instruction *>;

// Moves the probes that follow a tail call to before it, wherever the program may depend on that
// call using no stack. Returns those calls: nothing may be put after them.
CallSet preserveTailCalls(llvm::Module &module, Training &training, const Returning &returning);

} // namespace instr
#endif
