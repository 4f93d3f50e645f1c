// The transformations of machine code. They run once blocks are placed and registers allocated.
#ifndef INSTR_BACK_END_H
#define INSTR_BACK_END_H

#include "options.h"

#include <llvm/IR/Function.h>

namespace instr {

// Has the back end of this process apply those that are wanted to `function`. Before LLVM 21 a
// plugin cannot reach it.
void transformMachineCodeLater(llvm::Function &function, const Options &options);

} // namespace instr
#endif
