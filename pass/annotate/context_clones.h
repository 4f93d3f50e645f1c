#ifndef INSTR_ANNOTATE_CONTEXT_CLONES_H
#define INSTR_ANNOTATE_CONTEXT_CLONES_H

#include "match/matched_function.h"

namespace instr {

// Where an inlined copy of a function behaved unlike the function as a whole, gives that call a
// clone with the copy's own counts, and adds it to `subjects`. At least `hotCount` executions
// must have gone differently.
void splitContexts(MatchedFunctions &subjects, uint64_t hotCount);

// Whether a clone would behave exactly as the function does. It would not if a profiler or a
// patcher hooks each function's entry.
bool canDuplicate(llvm::Function &function);

// Whether such a clone could also be inlined.
bool canClone(llvm::Function &function);

// A private copy of `function`, not yet called.
llvm::Function *cloneLocally(llvm::Function &function, llvm::ValueToValueMapTy &clones,
                             llvm::StringRef suffix);

} // namespace instr
#endif
