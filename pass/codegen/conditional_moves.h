// LLVM's x86 back end turns a conditional move into a branch if it loads, or lies on a loop's
// longest chain. It consults no profile, so the maxima of dynamic programming become branches that
// often mispredict. `branches` has already made those that the feedback speaks for.
#ifndef INSTR_CODEGEN_CONDITIONAL_MOVES_H
#define INSTR_CODEGEN_CONDITIONAL_MOVES_H

namespace llvm {
class Pass;
} // namespace llvm

namespace instr {

// The pass keeps the conditional moves of each function for which `cmov` is pending. It must run
// right after instruction selection.
llvm::Pass *createKeepMovesPass();

} // namespace instr
#endif
