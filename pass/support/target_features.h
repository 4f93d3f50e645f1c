// What the target processor can do, as far as that is known at compile time.
#ifndef INSTR_SUPPORT_TARGET_FEATURES_H
#define INSTR_SUPPORT_TARGET_FEATURES_H

#include <llvm/IR/Function.h>

namespace instr {

// Whether `function` is compiled for an x86 processor that may lack `feature`. The feature must be
// part of the x86-64 baseline, as "sse2" is.
bool isX86Without(const llvm::Function &function, llvm::StringRef feature);

bool hasConditionalMoves(const llvm::Function &function);

} // namespace instr
#endif
