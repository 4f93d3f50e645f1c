// Sends hot allocations of a known, small size straight to the allocator's entry for such sizes.
// The link step asks for this only when it adds that allocator.
#ifndef INSTR_LINK_ALLOCATION_SITES_H
#define INSTR_LINK_ALLOCATION_SITES_H

#include <llvm/IR/PassManager.h>

namespace instr {

void useSmallBlockEntries(llvm::Module &module, llvm::ModuleAnalysisManager &analyses);

} // namespace instr
#endif
