// Removes a branch that predicts badly by running both its arms.
#ifndef INSTR_PREDICATE_H
#define INSTR_PREDICATE_H

namespace llvm {
class BranchInst;
class Function;
} // namespace llvm

namespace instr {

// Whether the arms are short and simple enough. Probes in them are ignored.
bool canPredicate(const llvm::BranchInst &branch);

// Does it to each such branch that is marked !unpredictable.
void predicateBranches(llvm::Function &function);

} // namespace instr
#endif
