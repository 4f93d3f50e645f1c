// What the target processor can do, as known at compile time or tested at run time.
#ifndef INSTR_PROCESSOR_H
#define INSTR_PROCESSOR_H

#include <llvm/IR/IRBuilder.h>

namespace instr {

// Whether `function` is compiled for an x86 processor that may lack `feature`. The feature must be
// part of the x86-64 baseline, as "sse2" is.
bool isX86Without(const llvm::Function &function, llvm::StringRef feature);

bool hasConditionalMoves(const llvm::Function &function);

// The features of an AVX2 clone. FMA is left out because it rounds differently.
inline constexpr llvm::StringLiteral WideFeatures = "+avx2,+bmi,+bmi2,+popcnt";

// Emits an x86-64 run-time test for WideFeatures, and leaves `builder` after it. It uses CPUID
// itself, because the optimised program links neither our runtime nor, perhaps, libgcc.
llvm::Value *hasWideFeatures(llvm::IRBuilder<> &builder);

} // namespace instr
#endif
