// What is known at compile time about the processor and the kind of image that code is for.
#ifndef INSTR_SUPPORT_TARGET_FEATURES_H
#define INSTR_SUPPORT_TARGET_FEATURES_H

#include <llvm/IR/Function.h>

namespace instr {

// Whether `function` is compiled for an x86 processor that may lack `feature`. The feature must be
// part of the x86-64 baseline, as "sse2" is.
bool isX86Without(const llvm::Function &function, llvm::StringRef feature);

bool hasConditionalMoves(const llvm::Function &function);

// Whether the module is compiled with -fPIC rather than for an executable.
bool mayBeSharedLibrary(const llvm::Module &module);

} // namespace instr
#endif
