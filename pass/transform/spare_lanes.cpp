#include "transform/spare_lanes.h"

#include "support/fp_exceptions.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace instr {
namespace {

bool isPair(const Value *value) {
  const auto *type = dyn_cast<FixedVectorType>(value->getType());
  return type && type->getNumElements() == 2 && type->getElementType()->isFloatTy();
}

// The back end makes arithmetic scalar if only its first lane is used.
bool becomesScalar(const Instruction &instruction) {
  return isa<BinaryOperator>(instruction) && instruction.hasOneUse() &&
         match(instruction.user_back(), m_ExtractElt(m_Value(), m_Zero()));
}

// Flags that waive NaNs waive the exceptions too, and the back end takes care of strict operations.
bool computesSpareLanes(const Instruction &instruction) {
  return mayRaiseFpException(instruction) && any_of(instruction.operand_values(), isPair) &&
         !isa<FPExtInst, ConstrainedFPIntrinsic>(instruction) && !becomesScalar(instruction) &&
         !instruction.mayReadOrWriteMemory() &&
         !(isa<FPMathOperator>(instruction) && instruction.hasNoNaNs());
}

// Plain arithmetic keeps its lanes filled. Other operations may be done one lane at a time.
bool isFilled(Value *pair) {
  if ((isa<BinaryOperator>(pair) && !match(pair, m_FRem(m_Value(), m_Value()))) ||
      match(pair, m_Intrinsic<Intrinsic::fmuladd>()))
    return computesSpareLanes(*cast<Instruction>(pair));
  return match(pair, m_Shuffle(m_Intrinsic<Intrinsic::arithmetic_fence>(), m_Value()));
}

// The fence makes no code. Without it, the back end would drop the lanes that nothing reads.
Value *repeated(Value *pair, Instruction &before) {
  IRBuilder<> builder(&before);
  Value *twice = builder.CreateShuffleVector(pair, ArrayRef{0, 1, 0, 1});
  return builder.CreateShuffleVector(builder.CreateArithmeticFence(twice, twice->getType()),
                                     ArrayRef{0, 1});
}

// A negation gets a filled operand, so that it can still become part of a subtraction. So does a
// phi, so that a pair which a loop carries is filled only once.
void fill(Use &operand, SetVector<Instruction *> &users) {
  if (!isPair(operand) || isFilled(operand))
    return;
  auto *user = cast<Instruction>(operand.getUser());
  if (isa<UnaryOperator, PHINode>(operand)) {
    users.insert(cast<Instruction>(operand));
  } else if (auto *phi = dyn_cast<PHINode>(user)) {
    BasicBlock *from = phi->getIncomingBlock(operand);
    if (operand != from->getTerminator() && !from->getTerminator()->isEHPad())
      phi->setIncomingValueForBlock(from, repeated(operand, *from->getTerminator()));
  } else {
    operand.set(repeated(operand, *user));
  }
}

} // namespace

void fillSpareLanes(Function &function, FunctionAnalysisManager &analyses) {
  if (!Triple(function.getParent()->getTargetTriple()).isX86() ||
      analyses.getResult<TargetIRAnalysis>(function)
          .getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector)
          .isZero())
    return;
  SetVector<Instruction *> users;
  for (Instruction &instruction : make_filter_range(instructions(function), computesSpareLanes))
    users.insert(&instruction);
  for (size_t i = 0; i < users.size(); i++)
    for (Use &operand : users[i]->operands())
      fill(operand, users);
}

} // namespace instr
