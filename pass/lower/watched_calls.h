// Tells the runtime about the program's calls that change what it relies on: forks, seccomp
// filters, changes of user or root, and the handling of signals.
#ifndef INSTR_LOWER_WATCHED_CALLS_H
#define INSTR_LOWER_WATCHED_CALLS_H

#include <llvm/IR/Module.h>

namespace instr {

// Must run after the counters are in place, so that none comes between a call and its hooks.
// Given the module's struct instr_image, it also parks the thread's shard around calls that block.
void watchCalls(llvm::Module &module, llvm::GlobalVariable *image = nullptr);

} // namespace instr
#endif
