// Works out at compile time what an expression gives for chosen inputs.
#ifndef INSTR_TRANSFORM_FOLD_H
#define INSTR_TRANSFORM_FOLD_H

#include <llvm/IR/Constant.h>

namespace instr {

constexpr unsigned MaxFoldingDepth = 8;

// Constant-folds `value`, loads from constant tables included, after `substitute` has had the
// chance to replace it and each of its operands. Returns null on failure, and for floating-point
// arithmetic, whose result depends on the rounding mode and the precision at run time.
llvm::Constant *foldWith(llvm::Value *value,
                         llvm::function_ref<llvm::Value *(llvm::Value *)> substitute,
                         unsigned depth = MaxFoldingDepth);

// The same, if `input` has the value `given`.
llvm::Constant *foldGiven(llvm::Value *value, const llvm::Value &input, llvm::Constant &given);

} // namespace instr
#endif
