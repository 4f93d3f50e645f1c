// Asks the processor what it can do. The optimised program has no runtime, and may have no libgcc.
#ifndef INSTR_PROCESSOR_H
#define INSTR_PROCESSOR_H

#include <llvm/IR/IRBuilder.h>

namespace instr {

// Without FMA, which rounds differently.
inline constexpr llvm::StringLiteral WideFeatures = "+avx2,+bmi,+bmi2,+popcnt";

// Emits the test, for x86-64, and leaves `builder` after it.
llvm::Value *hasWideFeatures(llvm::IRBuilder<> &builder);

} // namespace instr
#endif
