// Replaces a hot jump by a copy of the machine code that it leads to.
#ifndef INSTR_JUMPS_H
#define INSTR_JUMPS_H

#include <llvm/IR/Function.h>

namespace instr {

// Has the back end of this process do so in `function`. Before LLVM 21 a plugin cannot reach it.
void removeJumpsLater(llvm::Function &function);

} // namespace instr
#endif
