// A select waits for its condition, while a predicted branch does not. So a select is a loss on a
// chain of dependent loads if the condition predicts well, and a gain anywhere if it predicts
// badly. Branch weights cannot tell the two apart: both may go each way half the time.
#include "transform/branch_or_select.h"

#include "annotate/weights.h"
#include "sites/diamond.h"
#include "sites/load_chains.h"
#include "support/discriminator_tags.h"
#include "support/remark.h"
#include "transform/unpredictable.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <cmath>

using namespace llvm;

namespace instr {
namespace {

// Thresholds for the miss rate. The training run simulates a predictor with less history than a
// real one, so it tends to overestimate the rate.
constexpr double MinUnpredictable = 0.1;
constexpr double MinUnpredictableOnChain = 0.3; // Where loads would wait for the select.
constexpr double MaxPredictable = 0.05;
// If the rarer outcome has a smaller share than this, LLVM keeps the branch without our help.
constexpr double MinRarerShare = 0.01;
// A miss rate is saved as a tag, in thousandths. These tags are far above any real discriminator.
constexpr unsigned FirstMissRateTag = 1U << 27;
constexpr unsigned MissRateScale = 1000;

// Inserts an empty asm with side effects. LLVM cannot speculate it, so it cannot turn the arm's
// branch into a select, now or in an LTO link.
void pin(Instruction &inArm) {
  IRBuilder<> builder(&inArm);
  CallInst *call = builder.CreateCall(InlineAsm::get(FunctionType::get(builder.getVoidTy(), false),
                                                     "", "", /*hasSideEffects=*/true));
  call->setOnlyAccessesInaccessibleMemory();
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::WillReturn);
}

// Keeps a branch on which the next iteration's condition depends. There a misprediction costs
// little more than the select's latency would. This has to precede optimisation, because
// InstCombine turns a select between two fields into address arithmetic, from which no branch can
// be recovered.
bool keepBranch(const Marker &marker, double missRate) {
  const BranchInst *branch = marker.branch();
  if (!branch || branch->hasMetadata(LLVMContext::MD_unpredictable) ||
      rarerShareOf(*branch).value_or(0) < MinRarerShare)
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

// Replaces selects by one branch and phis. They must be in one basic block, in order, and share
// their condition. A select whose operand is computed after the first select stays as it is.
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

std::optional<double> missRateOf(const Value *condition) {
  const auto *instruction = dyn_cast<Instruction>(condition);
  const unsigned scaled = (instruction ? tagOf(instruction->getDebugLoc()) : 0) - FirstMissRateTag;
  return scaled <= MissRateScale ? std::optional(share(scaled, MissRateScale)) : std::nullopt;
}

bool isPredictableSelect(const Instruction &instruction) {
  const auto *select = dyn_cast<SelectInst>(&instruction);
  return select && select->getType()->isIntOrPtrTy() && !select->getType()->isIntegerTy(1) &&
         !select->hasMetadata(LLVMContext::MD_unpredictable) && missRateOf(select->getCondition());
}

} // namespace

void chooseBranchOrSelect(const ConditionSite &site, const fb_record &record,
                          const Options &options) {
  const double missRate = share(record.counts[FB_MISSES], record.counts[FB_SAMPLES]);
  if (missRate >= (site.steersLoads ? MinUnpredictableOnChain : MinUnpredictable)) {
    if (options.wants(Transform::Branchless))
      markUnpredictable(*site.marker->anchor, missRate);
    return;
  }
  if (!options.wants(Transform::Branches) ||
      (site.steersLoads && keepBranch(*site.marker, missRate)))
    return;
  if (auto *condition = dyn_cast<Instruction>(site.marker->value());
      condition && missRate <= MaxPredictable)
    setTag(*condition, FirstMissRateTag + std::lround(missRate * MissRateScale));
}

bool holdsMissRates(const Module &module) {
  return any_of(module, [](const Function &function) {
    return any_of(instructions(function),
                  [](const Instruction &each) { return missRateOf(&each); });
  });
}

bool shouldBeBranch(const Instruction &instruction) {
  return isPredictableSelect(instruction) &&
         standsBetweenLoads(*cast<SelectInst>(instruction).getCondition(), instruction);
}

void restoreBranches(Function &function) {
  MapVector<std::pair<BasicBlock *, Value *>, SmallVector<SelectInst *, 2>> groups;
  const LoopInfo loops{DominatorTree(function)};
  for (BasicBlock &block : function)
    for (Instruction &instruction : block)
      if (auto *select = dyn_cast<SelectInst>(&instruction);
          select && loops.getLoopFor(&block) && isPredictableSelect(*select))
        groups[{&block, select->getCondition()}].push_back(select);

  for (auto &[key, selects] : groups) {
    if (none_of(selects, [](const SelectInst *select) { return shouldBeBranch(*select); }))
      continue;
    remark(*selects[0], "branches",
           "a branch, since loads wait for it and a predictor missed only {0:P1} of its outcomes",
           *missRateOf(key.second));
    // Making a branch for an earlier group may have split the basic block between these selects.
    const BasicBlock *block = selects[0]->getParent();
    erase_if(selects, [&](const SelectInst *select) { return select->getParent() != block; });
    makeBranch(selects);
  }
}

} // namespace instr
