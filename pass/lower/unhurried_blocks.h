// Where the time that it takes to compile a count matters more than the time to run it.
#ifndef INSTR_LOWER_UNHURRIED_BLOCKS_H
#define INSTR_LOWER_UNHURRIED_BLOCKS_H

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Function.h>

namespace instr {

// Returns the blocks that only an exception leads to, and those that end in a call that does not
// return. In a huge function, it also returns all that are in no loop.
llvm::DenseSet<const llvm::BasicBlock *> findUnhurriedBlocks(const llvm::Function &function,
                                                             bool isHuge);

} // namespace instr
#endif
