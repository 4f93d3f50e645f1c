// A select waits for its condition, while a predicted branch does not. So a select is a loss on a
// chain of dependent loads if the condition predicts well, and a gain anywhere if it predicts
// badly. Branch weights cannot tell the two apart: both may go each way half the time.
#include "predictability.h"

#include "load_chains.h"
#include "predicate.h"
#include "remark.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace instr {
namespace {

// The model knows less history than a processor does, so its misses are if anything too many.
constexpr double MinUnpredictable = 0.3;
constexpr double MaxPredictable = 0.05;
// LLVM itself keeps a branch that is more lopsided.
constexpr double MinRarerShare = 0.01;

// Nothing can be moved out of an arm that has this in it, in an LTO link either.
void pin(Instruction &inArm) {
  IRBuilder<> builder(&inArm);
  CallInst *call = builder.CreateCall(InlineAsm::get(FunctionType::get(builder.getVoidTy(), false),
                                                     "", "", /*hasSideEffects=*/true));
  call->setOnlyAccessesInaccessibleMemory();
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::WillReturn);
}

bool goesBothWays(const BranchInst &branch) {
  uint64_t taken = 0;
  uint64_t notTaken = 0;
  return extractBranchWeights(branch, taken, notTaken) &&
         share(std::min(taken, notTaken), taken + notTaken) >= MinRarerShare;
}

// Where the next condition waits for this one, a miss costs little more than the wait would. This
// cannot be left until later: a select of two fields soon becomes arithmetic without a condition.
bool keepBranch(const Marker &marker, double missRate) {
  const BranchInst *branch = marker.branch();
  if (!branch || branch->hasMetadata(LLVMContext::MD_unpredictable) || !goesBothWays(*branch))
    return false;
  const Diamond diamond = diamondOf(*branch);
  if (!diamond.join)
    return false;
  remark(*marker.anchor, "branches",
         "a branch, since loads wait for it and a predictor missed only {0:P1} of its outcomes",
         missRate);
  pin(*diamond.arms[diamond.arms[0] ? 0 : 1]->getTerminator());
  return true;
}

// `selects` are all in one block, in order, and on one condition.
void makeBranch(ArrayRef<SelectInst *> selects) {
  SelectInst *first = selects.front();
  IRBuilder<> builder(first);
  Instruction *whenTrue = nullptr;
  Instruction *whenFalse = nullptr;
  SplitBlockAndInsertIfThenElse(builder.CreateFreeze(first->getCondition()), first, &whenTrue,
                                &whenFalse, first->getMetadata(LLVMContext::MD_prof));
  pin(*whenTrue);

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
  if (!options.wants(Transform::Branches) || missRate >= MinUnpredictable ||
      (site.steersLoads && keepBranch(*site.marker, missRate)))
    return;
  if (auto *condition = dyn_cast<Instruction>(site.marker->value());
      condition && missRate <= MaxPredictable)
    missRates.tag(*condition, missRate);
}

const double *Predictability::missRateOf(const Value *condition) const {
  const auto *instruction = dyn_cast<Instruction>(condition);
  return instruction ? missRates.find(instruction->getDebugLoc()) : nullptr;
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
    if (none_of(selects, [](const SelectInst *select) {
          return standsBetweenLoads(*select->getCondition(), *select);
        }))
      continue;
    remark(*selects[0], "branches",
           "a branch, since loads wait for it and a predictor missed only {0:P1} of its outcomes",
           *missRateOf(key.second));
    // An earlier group's split may have come between these.
    const BasicBlock *block = selects[0]->getParent();
    erase_if(selects, [&](const SelectInst *select) { return select->getParent() != block; });
    makeBranch(selects);
  }
}

} // namespace instr
