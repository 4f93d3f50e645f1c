// Each division has one word of memory, which holds 2^64 / d for a recent divisor d. The high half
// of the dividend's product with that word is the quotient. With 32-bit operands and the word
// rounded up, that is exact. With 64-bit ones the word is rounded down, and it can be one too low.
//
// The word is only a guess. The remainder that follows from it is checked, and the real division
// runs if that is out of range. So the result is right whatever another thread, a signal handler or
// an earlier divisor has left in the word.
#include "transform/reciprocal.h"

#include "annotate/weights.h"
#include "transform/shortcut.h"

#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace instr {
namespace {

// One failed guess in 2^RenewalBits renews the word. If every one did, a divisor that keeps
// changing would cost two divisions, and threads with different divisors would fight over the cache
// line.
constexpr unsigned RenewalBits = 6;
constexpr uint64_t GuessesPerMiss = 1000;

bool isSignedDivision(const Instruction &division) {
  return is_contained({Instruction::SDiv, Instruction::SRem}, division.getOpcode());
}

struct Guess {
  Value *quotient;
  Value *remainder;
  Value *isRight;
};

Value *multiplyHigh(IRBuilder<> &builder, Value *left, Value *right) {
  Value *wideLeft = builder.CreateZExt(left, builder.getInt128Ty());
  Value *product = builder.CreateNUWMul(wideLeft, builder.CreateZExt(right, builder.getInt128Ty()));
  return builder.CreateTrunc(builder.CreateLShr(product, 64), left->getType());
}

// The operands were widened from 32 bits, so the product of a quotient and the divisor cannot wrap.
Guess guessNarrow(IRBuilder<> &builder, Value *dividend, Value *divisor, Value *reciprocal) {
  Value *quotient = multiplyHigh(builder, dividend, reciprocal);
  Value *remainder = builder.CreateSub(dividend, builder.CreateMul(quotient, divisor));
  return {quotient, remainder, builder.CreateICmpULT(remainder, divisor)};
}

// If reciprocal * divisor fits in 64 bits, the estimate is not too high, and so nothing wraps.
Guess guessWide(IRBuilder<> &builder, Value *dividend, Value *divisor, Value *reciprocal) {
  Value *isTooHigh = builder.CreateExtractValue(
      builder.CreateBinaryIntrinsic(Intrinsic::umul_with_overflow, reciprocal, divisor), 1);
  Value *estimate = multiplyHigh(builder, dividend, reciprocal);
  Value *rest = builder.CreateSub(dividend, builder.CreateMul(estimate, divisor));
  Value *remainder =
      builder.CreateBinaryIntrinsic(Intrinsic::umin, rest, builder.CreateSub(rest, divisor));
  Value *correction = builder.CreateZExt(builder.CreateICmpUGE(rest, divisor), rest->getType());
  Value *isInRange = builder.CreateICmpULT(remainder, divisor);
  return {builder.CreateAdd(estimate, correction), remainder,
          builder.CreateAnd(isInRange, builder.CreateNot(isTooHigh))};
}

// Adds the renewal of `word` after the real division. A hash of the dividend stands in for chance.
void addRenewal(Instruction &division, GlobalVariable &word, Value *dividend, Value *divisor) {
  IRBuilder<> builder(division.getNextNode());
  Value *hash = builder.CreateMul(dividend, builder.getInt64(0x9e3779b97f4a7c15));
  Value *isDue = builder.CreateICmpUGE(hash, builder.getInt64(~(UINT64_MAX >> RenewalBits)));
  BasicBlock *head = division.getParent();
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(isDue, builder.GetInsertPoint(), false));
  setCounts(*head->getTerminator(), {1, 1U << RenewalBits});
  Value *roundedDown = builder.CreateUDiv(builder.getInt64(UINT64_MAX), divisor);
  Value *rounding = builder.getInt64(division.getType()->isIntegerTy(32));
  builder.CreateStore(builder.CreateAdd(roundedDown, rounding), &word)
      ->setAtomic(AtomicOrdering::Unordered);
}

} // namespace

// Freestanding code may run where it cannot write its own data, and so may a function that the
// program has placed itself. One that is declared pure or const must not write at all.
bool canUseReciprocal(const Instruction &division) {
  const Function &function = *division.getFunction();
  const Triple target(function.getParent()->getTargetTriple());
  return (target.getArch() == Triple::x86_64 || target.isAArch64()) && target.isOSLinux() &&
         is_contained({32U, 64U}, division.getType()->getIntegerBitWidth()) &&
         !function.onlyReadsMemory() && !function.hasSection() &&
         !function.hasFnAttribute("no-builtins");
}

void useReciprocal(Instruction &division) {
  IRBuilder<> builder(&division);
  Type *type = builder.getInt64Ty();
  auto *word =
      new GlobalVariable(*division.getModule(), type, /*isConstant=*/false,
                         GlobalValue::InternalLinkage, builder.getInt64(0), "__instr_reciprocal");
  LoadInst *reciprocal = builder.CreateLoad(type, word);
  reciprocal->setAtomic(AtomicOrdering::Unordered);
  Value *left = builder.CreateFreeze(division.getOperand(0));
  Value *right = division.getOperand(1);
  Value *dividend = builder.CreateZExt(left, type);
  Value *divisor = builder.CreateZExt(right, type);

  Guess guess = (division.getType() == type ? guessWide : guessNarrow)(builder, dividend, divisor,
                                                                       reciprocal);
  if (isSignedDivision(division))
    guess.isRight =
        builder.CreateAnd(guess.isRight, builder.CreateIsNotNeg(builder.CreateOr(left, right)));
  const bool wantsRemainder =
      is_contained({Instruction::URem, Instruction::SRem}, division.getOpcode());
  addShortcut(division, guess.isRight, GuessesPerMiss, GuessesPerMiss + 1, [&](IRBuilder<> &arm) {
    return arm.CreateTrunc(wantsRemainder ? guess.remainder : guess.quotient, division.getType());
  });
  addRenewal(division, *word, dividend, divisor);
}

} // namespace instr
