// A run-time test of what the processor can do.
#ifndef INSTR_TRANSFORM_CPUID_H
#define INSTR_TRANSFORM_CPUID_H

#include <llvm/IR/IRBuilder.h>

namespace instr {

// The features of an AVX2 clone. FMA is left out because it rounds differently.
inline constexpr llvm::StringLiteral WideFeatures = "+avx2,+bmi,+bmi2,+lzcnt,+movbe,+popcnt";

// Emits an x86-64 run-time test for WideFeatures, and leaves `builder` after it. It uses CPUID
// itself, because the optimised program links neither our runtime nor, perhaps, libgcc.
llvm::Value *hasWideFeatures(llvm::IRBuilder<> &builder);

} // namespace instr
#endif
