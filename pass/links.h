// Steps from one node of a linked structure to the next. Nodes that were allocated in order lie in
// order, though at no one stride, so the processor cannot tell what to fetch.
#ifndef INSTR_LINKS_H
#define INSTR_LINKS_H

#include "sites.h"

#include <llvm/IR/IRBuilder.h>

namespace instr {

// Before optimisation. Whether this is the load in `x = x->next`.
bool followsLink(const llvm::LoadInst &load);

// 1 or -1 if the next node lies close after this one or close before it, and otherwise 0.
llvm::Value *directionOf(llvm::IRBuilder<> &builder, llvm::LoadInst &link);

void prefetchNodes(llvm::LoadInst &link, const fb_record &directions);

} // namespace instr
#endif
