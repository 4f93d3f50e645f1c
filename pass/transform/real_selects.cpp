#include "transform/real_selects.h"

#include "annotate/weights.h"
#include "support/remark.h"
#include "support/target_features.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/TargetParser/Triple.h>

using namespace llvm;

namespace instr {
namespace {

// Training simulates no predictor for these selects, so their weights must do as evidence.
constexpr double MinRarerWay = 0.25;

// Whether the back end selects with the mask that the comparison leaves, which needs no branch.
bool usesMask(const SelectInst &select) {
  const auto *comparison = dyn_cast<FCmpInst>(select.getCondition());
  return comparison && comparison->hasOneUse() && comparison->getParent() == select.getParent() &&
         comparison->getOperand(0)->getType() == select.getType();
}

Value *withoutSign(Value *value) {
  using namespace PatternMatch;
  while (match(value, m_FNeg(m_Value(value))) || match(value, m_FAbs(m_Value(value)))) {
  }
  return value;
}

// LLVM may have moved a guarded operation above the select, and would move it back under the
// branch. Without a branch it could raise a floating-point exception that a plain build does not.
bool mayGuardArithmetic(SelectInst &select) {
  Value *whenTrue = withoutSign(select.getTrueValue());
  Value *whenFalse = withoutSign(select.getFalseValue());
  const auto *comparison = dyn_cast<FCmpInst>(select.getCondition());
  const auto isComputedAnyway = [&](Value *value) {
    return isa<Constant, Argument, PHINode, LoadInst>(value) ||
           (comparison && any_of(comparison->operands(),
                                 [&](Value *operand) { return withoutSign(operand) == value; }));
  };
  return whenTrue != whenFalse && !(isComputedAnyway(whenTrue) && isComputedAnyway(whenFalse));
}

void selectBits(SelectInst &select) {
  IRBuilder<> builder(&select);
  Type *bits = builder.getIntNTy(select.getType()->getScalarSizeInBits());
  Value *whenTrue = builder.CreateBitCast(select.getTrueValue(), bits);
  Value *whenFalse = builder.CreateBitCast(select.getFalseValue(), bits);
  SelectInst *chosen =
      builder.Insert(SelectInst::Create(select.getCondition(), whenTrue, whenFalse));
  chosen->setMetadata(LLVMContext::MD_unpredictable,
                      MDBuilder(select.getContext()).createUnpredictable());
  select.replaceAllUsesWith(builder.CreateBitCast(chosen, select.getType()));
  select.eraseFromParent();
}

} // namespace

void selectRealsAsBits(Function &function, FunctionAnalysisManager &analyses, uint64_t hotCount) {
  if (Triple(function.getParent()->getTargetTriple()).getArch() != Triple::x86_64 ||
      isX86Without(function, "sse2"))
    return;
  for (BasicBlock &block : function)
    for (Instruction &instruction : make_early_inc_range(block)) {
      auto *select = dyn_cast<SelectInst>(&instruction);
      if (!select || !(select->getType()->isFloatTy() || select->getType()->isDoubleTy()) ||
          usesMask(*select) || rarerShareOf(*select).value_or(0) < MinRarerWay ||
          mayGuardArithmetic(*select) ||
          analyses.getResult<BlockFrequencyAnalysis>(function).getBlockProfileCount(&block) <
              hotCount)
        continue;
      remark(*select, "branchless", "it went the rarer way {0:P0} of the time",
             rarerShareOf(*select).value_or(0));
      selectBits(*select);
    }
}

} // namespace instr
