// A select waits for its condition, while a predicted branch does not. So a select is a loss on a
// chain of dependent loads if the condition predicts well, and a gain anywhere if it predicts
// badly. Branch weights cannot tell the two apart: both may go each way half the time.
#include "predictability.h"

#include "remark.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace instr {
namespace {

// The model knows less history than a processor does, so its misses are if anything too many.
constexpr double MinUnpredictable = 0.3;
constexpr double MaxPredictable = 0.05;
// How far to look for the loads on either side of a select.
constexpr unsigned MaxSteps = 6;
// The low bits of a discriminator would make it look like one of LLVM's pseudo probes.
constexpr unsigned TableTagShift = 3;

bool dependsOnMemory(const Value *value, unsigned steps) {
  const auto *instruction = dyn_cast<Instruction>(value);
  if (!instruction || steps == 0)
    return false;
  return instruction->mayReadFromMemory() ||
         (instruction->getNumOperands() <= 3 &&
          any_of(instruction->operands(),
                 [&](const Value *operand) { return dependsOnMemory(operand, steps - 1); }));
}

bool feedsAddress(const Instruction &start) {
  SmallVector<std::pair<const Value *, unsigned>> pending{{&start, 0}};
  SmallPtrSet<const Value *, 16> seen;
  while (!pending.empty()) {
    const auto [value, steps] = pending.pop_back_val();
    for (const User *user : value->users()) {
      if (isa<LoadInst>(user))
        return true;
      if (steps < MaxSteps && isa<PHINode, GetElementPtrInst, CastInst, BinaryOperator>(user) &&
          seen.insert(user).second)
        pending.emplace_back(user, steps + 1);
    }
  }
  return false;
}

// `selects` are all in one block, in order, and on one condition.
void makeBranch(ArrayRef<SelectInst *> selects) {
  SelectInst *first = selects.front();
  IRBuilder<> builder(first);
  Instruction *whenTrue = nullptr;
  Instruction *whenFalse = nullptr;
  SplitBlockAndInsertIfThenElse(builder.CreateFreeze(first->getCondition()), first, &whenTrue,
                                &whenFalse, first->getMetadata(LLVMContext::MD_prof));
  // Nothing can be moved out of an arm that has this in it, in an LTO link either.
  builder.SetInsertPoint(whenTrue);
  builder
      .CreateCall(InlineAsm::get(FunctionType::get(builder.getVoidTy(), false), "", "",
                                 /*hasSideEffects=*/true))
      ->setOnlyAccessesInaccessibleMemory();

  BasicBlock *join = first->getParent();
  for (SelectInst *select : selects) {
    const auto isReady = [&](const Value *value) {
      return !isa<Instruction>(value) || cast<Instruction>(value)->getParent() != join;
    };
    if (!isReady(select->getTrueValue()) || !isReady(select->getFalseValue()))
      continue;
    builder.SetInsertPoint(join, join->begin());
    PHINode *phi = builder.CreatePHI(select->getType(), 2);
    phi->addIncoming(select->getTrueValue(), whenTrue->getParent());
    phi->addIncoming(select->getFalseValue(), whenFalse->getParent());
    select->replaceAllUsesWith(phi);
    select->eraseFromParent();
  }
}

} // namespace

void Predictability::annotate(const ConditionSite &site, const fb_record &record,
                              const Options &options) {
  const double missRate = share(record.counts[FB_MISSES], record.counts[FB_SAMPLES]);
  if (missRate >= MinUnpredictable && options.wants(Transform::Branchless)) {
    remark(*site.marker->anchor, "branchless", "a predictor missed {0:P0} of its outcomes",
           missRate);
    site.marker->setUnpredictable();
  }
  // Metadata would not outlast InstCombine, but a position does.
  auto *condition = dyn_cast<Instruction>(site.marker->value());
  if (missRate <= MaxPredictable && options.wants(Transform::Branches) && condition &&
      condition->getDebugLoc()) {
    missRates.push_back(missRate);
    condition->setDebugLoc(
        condition->getDebugLoc()->cloneWithDiscriminator(missRates.size() << TableTagShift));
  }
}

std::optional<double> Predictability::missRateOf(const Value *condition) const {
  const auto *instruction = dyn_cast<Instruction>(condition);
  const DILocation *location = instruction ? instruction->getDebugLoc().get() : nullptr;
  const unsigned tag = location ? location->getDiscriminator() >> TableTagShift : 0;
  if (tag == 0 || tag > missRates.size())
    return std::nullopt;
  return missRates[tag - 1];
}

void Predictability::restoreBranches(Function &function) const {
  if (missRates.empty())
    return;
  MapVector<std::pair<BasicBlock *, Value *>, SmallVector<SelectInst *, 2>> groups;
  const LoopInfo loops{DominatorTree(function)};
  for (BasicBlock &block : function)
    for (Instruction &instruction : block)
      if (auto *select = dyn_cast<SelectInst>(&instruction);
          select && loops.getLoopFor(&block) && select->getType()->isIntOrPtrTy() &&
          !select->getType()->isIntegerTy(1) &&
          !select->hasMetadata(LLVMContext::MD_unpredictable) && missRateOf(select->getCondition()))
        groups[{&block, select->getCondition()}].push_back(select);

  for (auto &[key, selects] : groups) {
    if (!dependsOnMemory(key.second, MaxSteps) ||
        none_of(selects, [](const SelectInst *select) { return feedsAddress(*select); }))
      continue;
    remark(*selects[0], "branches",
           "a branch, since loads wait for it and a predictor missed only {0:P1} of its outcomes",
           missRateOf(key.second).value_or(0));
    // An earlier group's split may have come between these.
    const BasicBlock *block = selects[0]->getParent();
    erase_if(selects, [&](const SelectInst *select) { return select->getParent() != block; });
    makeBranch(selects);
  }
}

} // namespace instr
