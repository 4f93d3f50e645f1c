// The transformations of machine code. They run once blocks are placed and registers allocated.
#ifndef INSTR_BACK_END_H
#define INSTR_BACK_END_H

#include "options.h"

#include <llvm/IR/Function.h>

namespace instr {

// Marks `function` for the enabled ones, and registers the machine pass that applies them. It does
// nothing before LLVM 21, where a plugin cannot add a machine pass.
void transformMachineCodeLater(llvm::Function &function, const Options &options);

} // namespace instr
#endif
