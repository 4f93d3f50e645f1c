// Marks the conditions that training found hard to predict, with LLVM's !unpredictable metadata.
// Our marks hold the miss rate, which also tells them from those of __builtin_unpredictable.
#ifndef INSTR_TRANSFORM_UNPREDICTABLE_H
#define INSTR_TRANSFORM_UNPREDICTABLE_H

#include <llvm/IR/PassManager.h>

namespace instr {

// Marks the branches and selects that use `condition`.
void markUnpredictable(llvm::Instruction &condition, double missRate);

// The mark of a branch or select, whether hidden or not, or null.
llvm::MDNode *unpredictableMark(const llvm::Instruction &instruction);

// Call this between inlining and vectorising. From then on, SimplifyCFG runs both arms of a marked
// branch even if they are long. This hides our mark from it where an arm could raise a
// floating-point exception.
void hideUnsafeMarks(llvm::Function &function);

// Call this after hideUnsafeMarks. LLVM makes selects of the marked branches only after its
// vectorisers have run, and straight-line code gets no vectors across a branch. This makes them
// now.
void selectBeforeVectorising(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

// Call this last. It emits a remark for each marked condition that has become a conditional move.
void reportSelects(const llvm::Function &function);

} // namespace instr
#endif
