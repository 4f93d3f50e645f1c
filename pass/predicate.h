// If-conversion: removes a branch that predicts badly by running both of its arms.
#ifndef INSTR_PREDICATE_H
#define INSTR_PREDICATE_H

namespace llvm {
class Function;
} // namespace llvm

namespace instr {

// If-converts every branch that is marked unpredictable and that canPredicate accepts.
void predicateBranches(llvm::Function &function);

} // namespace instr
#endif
