#ifndef INSTR_LOWER_IMPOSSIBLE_CALLS_H
#define INSTR_LOWER_IMPOSSIBLE_CALLS_H

#include <llvm/IR/PassManager.h>

namespace instr {

// Erases the calls that a plain build removes by merging the tests before them, which probes keep
// apart. A program may rely on that: it asserts that a condition is impossible by calling, under
// that condition, a function that is defined nowhere.
void eraseImpossibleCalls(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

} // namespace instr
#endif
