// Prefetching for linked structures. Nodes that were allocated in order tend to lie in order in
// memory, but at irregular distances, which the processor's stride prefetcher cannot follow.
#ifndef INSTR_LINKS_H
#define INSTR_LINKS_H

#include "sites.h"

#include <llvm/IR/IRBuilder.h>

namespace instr {

// For unoptimised IR. Whether this is the load in `x = x->next`.
bool followsLink(const llvm::LoadInst &load);

// Emits the value that training samples: 1 if the next node lies shortly after this one, -1 if it
// lies shortly before it, and otherwise 0.
llvm::Value *directionOf(llvm::IRBuilder<> &builder, llvm::LoadInst &link);

// Adds a prefetch ahead of `link` if most samples have the same direction.
void prefetchNodes(llvm::LoadInst &link, const fb_record &directions);

} // namespace instr
#endif
