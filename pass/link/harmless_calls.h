// Tells the link step which of a file's calls cannot upset another allocator. The link step sees
// only that the file calls such a function, and must otherwise assume the worst arguments.
#ifndef INSTR_LINK_HARMLESS_CALLS_H
#define INSTR_LINK_HARMLESS_CALLS_H

#include <llvm/IR/Module.h>

namespace instr {

void markHarmlessCalls(llvm::Module &module);

} // namespace instr
#endif
