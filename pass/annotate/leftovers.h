// LLVM takes the count of each call that it inlines off the function's own, as if all calls did the
// same work. But the calls that are left may be the few that loop or recurse for long, and the
// function would then be optimised for size.
#ifndef INSTR_ANNOTATE_LEFTOVERS_H
#define INSTR_ANNOTATE_LEFTOVERS_H

#include <llvm/IR/Module.h>

namespace instr {

// Before inlining, notes how many calls make the function hot, if it is.
void noteHotness(llvm::Function &function, uint64_t hottestBlock, uint64_t hotCount);

// After inlining, gives that many back to a function whose work can differ from call to call.
void keepLeftoversHot(llvm::Module &module);

} // namespace instr
#endif
