// Keeps one branch for two cheap tests that LLVM has joined, where the first alone would
// mispredict.
#ifndef INSTR_TRANSFORM_JOINED_TESTS_H
#define INSTR_TRANSFORM_JOINED_TESTS_H

#include <llvm/IR/PassManager.h>

namespace instr {

// Call this before optimisation, once the branches have their weights.
void noteEvenBranches(llvm::Function &function);

// Call this after optimisation. It changes the branches that ran `hotCount` times or more.
void keepTestsJoined(llvm::Function &function, llvm::FunctionAnalysisManager &analyses,
                     uint64_t hotCount);

} // namespace instr
#endif
