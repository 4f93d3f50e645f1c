// LLVMgold lets no plugin run ahead of its vectoriser, so the link step has `opt` do that work on
// each file beforehand.
#ifndef INSTR_LINK_BEFORE_GOLD_H
#define INSTR_LINK_BEFORE_GOLD_H

#include <llvm/Passes/PassBuilder.h>

namespace instr {

// Prepares the module, and rewrites the files that are listed beside it; see abi/embedded_ir.h.
void prepareForGold(llvm::Module &module, llvm::ModuleAnalysisManager &analyses,
                    llvm::PassBuilder &builder);

} // namespace instr
#endif
