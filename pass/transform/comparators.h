// Gives a fast path that calls back into the program a copy with that function inlined.
#ifndef INSTR_TRANSFORM_COMPARATORS_H
#define INSTR_TRANSFORM_COMPARATORS_H

#include <llvm/IR/InstrTypes.h>

namespace instr {

// The comparator of a call of qsort, or null unless it can be inlined and the size is constant.
llvm::Function *inlinableComparator(const llvm::CallBase &call);

// If `call` passes on `comparator`, makes it call a copy of its callee for its constant arguments.
void specialiseForComparator(llvm::CallBase &call, llvm::Function &comparator);

} // namespace instr
#endif
