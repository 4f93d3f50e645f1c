#ifndef INSTR_WHOLE_OPERANDS_H
#define INSTR_WHOLE_OPERANDS_H

#include <llvm/IR/IRBuilder.h>

namespace instr {

// The operands of a floating-point remainder as integers, and whether their remainder is the same.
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
  // By their bits, negative numbers and NaNs are above the limit. They never reach the conversion,
  // where they could trap.
  llvm::Value *convert(llvm::IRBuilder<> &builder, llvm::Value *real) {
    llvm::Type *type = real->getType();
    llvm::Type *word = builder.getIntNTy(type->getPrimitiveSizeInBits());
    llvm::Value *bits = builder.CreateBitCast(builder.CreateFreeze(real), word);
    llvm::Value *limited = builder.CreateBinaryIntrinsic(
        llvm::Intrinsic::umin, bits,
        builder.CreateBitCast(llvm::ConstantFP::get(type, 0x1p53), word));
    llvm::Value *whole =
        builder.CreateFPToSI(builder.CreateBitCast(limited, type), builder.getInt64Ty());
    llvm::Value *same =
        builder.CreateICmpEQ(builder.CreateBitCast(builder.CreateSIToFP(whole, type), word), bits);
    exact = exact ? builder.CreateAnd(exact, same) : same;
    return whole;
  }
};

} // namespace instr
#endif
