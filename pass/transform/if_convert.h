// If-conversion: removes a branch that predicts badly by running both of its arms.
#ifndef INSTR_TRANSFORM_IF_CONVERT_H
#define INSTR_TRANSFORM_IF_CONVERT_H

namespace llvm {
class Function;
} // namespace llvm

namespace instr {

// If-converts every branch that is marked unpredictable and that canPredicate accepts.
void predicateBranches(llvm::Function &function);

} // namespace instr
#endif
