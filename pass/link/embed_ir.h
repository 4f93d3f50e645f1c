// Puts a module's IR in its object file, for the link step of `instr cc`; see abi/embedded_ir.h.
#ifndef INSTR_LINK_EMBED_IR_H
#define INSTR_LINK_EMBED_IR_H

#include <llvm/IR/PassManager.h>

namespace instr {

// Writes bitcode with the summary and the hash that ThinLTO needs.
void writeForLto(llvm::Module &module, llvm::ModuleAnalysisManager &analyses,
                 llvm::raw_ostream &stream);

// Call this between inlining and vectorising, which is where ThinLTO takes its IR too. It leaves
// alone a module that could behave differently under LTO. Without `keepsMachineCode` it empties the
// module, so that the compilation ends early.
void embedIr(llvm::Module &module, llvm::ModuleAnalysisManager &analyses,
             unsigned optimisationLevel, bool keepsMachineCode);

} // namespace instr
#endif
