// Steps along a linked structure, whose direction training samples.
#ifndef INSTR_SITES_POINTER_CHASE_H
#define INSTR_SITES_POINTER_CHASE_H

#include <llvm/IR/IRBuilder.h>

namespace instr {

// For unoptimised IR. Whether this is the load in `x = x->next`.
bool followsLink(const llvm::LoadInst &load);

// Emits the value that training samples: 1 if the next node lies shortly after this one, -1 if it
// lies shortly before it, and otherwise 0.
llvm::Value *directionOf(llvm::IRBuilder<> &builder, llvm::LoadInst &link);

} // namespace instr
#endif
