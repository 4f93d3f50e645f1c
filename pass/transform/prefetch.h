// Prefetching for strided accesses and linked structures. Nodes that were allocated in order tend
// to lie in order in memory, but at irregular distances, which the processor's stride prefetcher
// cannot follow.
#ifndef INSTR_TRANSFORM_PREFETCH_H
#define INSTR_TRANSFORM_PREFETCH_H

#include "sites/sites.h"

#include <llvm/IR/IRBuilder.h>

namespace instr {

// For reading, into every level of the cache.
void emitPrefetch(llvm::IRBuilder<> &builder, llvm::Value *address);

// Adds a prefetch ahead of an access whose address mostly moves by the same large step.
void prefetchStride(const AccessSite &site, const fb_record &strides);

// Adds a prefetch ahead of `link` if most samples have the same direction.
void prefetchNodes(llvm::LoadInst &link, const fb_record &directions);

} // namespace instr
#endif
