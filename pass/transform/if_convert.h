// If-conversion: removes a branch that predicts badly by running both of its arms.
#ifndef INSTR_TRANSFORM_IF_CONVERT_H
#define INSTR_TRANSFORM_IF_CONVERT_H

namespace llvm {
class BasicBlock;
class BranchInst;
class Function;
class Value;
} // namespace llvm

namespace instr {

bool allowsPredication(const llvm::Function &function);

// Moves all but the terminator of `arm`, a successor of `branch` that canPredicateArm accepts, in
// front of that branch. `condition` is the branch's, frozen.
void hoistArm(llvm::BasicBlock &arm, llvm::BranchInst &branch, llvm::Value *condition);

// If-converts every branch that is marked unpredictable and that canPredicate accepts.
void predicateBranches(llvm::Function &function);

} // namespace instr
#endif
