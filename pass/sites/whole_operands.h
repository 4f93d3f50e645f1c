#ifndef INSTR_SITES_WHOLE_OPERANDS_H
#define INSTR_SITES_WHOLE_OPERANDS_H

#include <llvm/IR/IRBuilder.h>

namespace instr {

// The operands of a floating-point remainder as integers, and whether the integer remainder is then
// the right result.
struct WholeOperands {
  WholeOperands(llvm::IRBuilder<> &builder, llvm::Instruction &remainder) {
    dividend = convert(builder, remainder.getOperand(0));
    divisor = convert(builder, remainder.getOperand(1));
    exact = builder.CreateAnd(exact, builder.CreateIsNotNull(divisor));
  }

  llvm::Value *dividend = nullptr;
  llvm::Value *divisor = nullptr;
  llvm::Value *exact = nullptr;

private:
  // Works on the bits, since the processor's conversion raises "inexact" or "invalid" where fmod
  // raises nothing. It accepts +0 and the whole numbers from 1 to 2^63 - 1.
  llvm::Value *convert(llvm::IRBuilder<> &builder, llvm::Value *real) {
    const llvm::fltSemantics &format = real->getType()->getFltSemantics();
    const unsigned fractionBits = llvm::APFloat::semanticsPrecision(format) - 1;
    const uint64_t exponentOfOne = llvm::APFloat::semanticsMaxExponent(format);
    llvm::Value *bits = builder.CreateZExt(
        builder.CreateBitCast(builder.CreateFreeze(real),
                              builder.getIntNTy(real->getType()->getPrimitiveSizeInBits())),
        builder.getInt64Ty());
    // The sign bit makes the exponent of a negative number too large.
    llvm::Value *exponent =
        builder.CreateSub(builder.CreateLShr(bits, fractionBits), builder.getInt64(exponentOfOne));
    llvm::Value *shift = builder.CreateAnd(exponent, 63);
    llvm::Value *fraction = builder.CreateShl(bits, 64 - fractionBits);
    llvm::Value *isWhole =
        builder.CreateAnd(builder.CreateICmpULT(exponent, builder.getInt64(63)),
                          builder.CreateIsNull(builder.CreateShl(fraction, shift)));
    llvm::Value *isZero = builder.CreateIsNull(bits);
    llvm::Value *fits = builder.CreateOr(isWhole, isZero);
    exact = exact ? builder.CreateAnd(exact, fits) : fits;
    llvm::Value *significand = builder.CreateOr(builder.CreateLShr(fraction, 1), 1ULL << 63);
    return builder.CreateSelect(isZero, bits,
                                builder.CreateLShr(significand, builder.CreateXor(shift, 63)));
  }
};

} // namespace instr
#endif
