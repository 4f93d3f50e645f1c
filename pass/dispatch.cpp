#include "dispatch.h"

#include "remark.h"
#include "weights.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ProfDataUtils.h>

using namespace llvm;

namespace instr {
namespace {

// LLVM tests for a case first by itself from two thirds on.
constexpr double MinHotShare = 0.4;
constexpr double MaxHotShare = 0.66;
// With fewer, it makes no jump table.
constexpr unsigned MinCases = 5;

// An interpreter: many cases, none of which dominates, and nearly all come straight back.
constexpr unsigned MinHandlers = 8;
constexpr uint64_t MaxTableSize = 1024;
constexpr unsigned MaxDispatchLength = 12;

SmallVector<uint64_t> weightsOf(const SwitchInst &choice) {
  SmallVector<uint32_t> weights;
  extractBranchWeights(choice, weights);
  return SmallVector<uint64_t>(weights.begin(), weights.end());
}

void testHotCaseFirst(SwitchInst &choice, SmallVector<uint64_t> weights) {
  const uint64_t total = sumOf(weights);
  const size_t top = std::max_element(weights.begin() + 1, weights.end()) - weights.begin();
  const double part = share(weights[top], total);
  if (part < MinHotShare || part > MaxHotShare)
    return;
  const SwitchInst::CaseIt hot = SwitchInst::CaseIt::fromSuccessorIndex(&choice, top);
  BasicBlock *target = hot->getCaseSuccessor();
  remark(choice, "hot-cases", "case {0} is tested first, as it took {1:P0} of the switch",
         hot->getCaseValue()->getValue(), part);

  BasicBlock *head = choice.getParent();
  BasicBlock *rest = head->splitBasicBlock(&choice);
  head->getTerminator()->eraseFromParent();
  IRBuilder<> builder(head);
  builder.SetCurrentDebugLocation(choice.getDebugLoc());
  setCounts(*builder.CreateCondBr(builder.CreateICmpEQ(choice.getCondition(), hot->getCaseValue()),
                                  target, rest),
            {weights[top], total - weights[top]});
  for (PHINode &phi : target->phis())
    phi.addIncoming(phi.getIncomingValueForBlock(rest), head);
  // The case stays, so that the jump table keeps its shape.
  weights[top] = 0;
  setCounts(choice, weights);
}

// The short run of blocks that every handler goes through to reach the switch must be one that the
// back end will copy.
bool isInterpreter(const SwitchInst &choice, ArrayRef<uint64_t> weights) {
  const uint64_t total = sumOf(weights);
  if (count_if(weights, [&](uint64_t weight) { return share(weight, total) >= 0.005; }) <
      MinHandlers)
    return false;
  const BasicBlock *block = choice.getParent();
  const auto length = std::distance(block->getFirstNonPHIIt(), block->end());
  if (length > MaxDispatchLength || any_of(*block, IsaPred<CallInst>))
    return false;
  size_t ways = 0;
  for (const BasicBlock *from : predecessors(block))
    ways += from->getSingleSuccessor() ? std::max<size_t>(1, pred_size(from)) : 1;
  return ways >= MinHandlers;
}

// Makes the switch a computed goto. The back end copies that to the end of each handler, where
// each copy is predicted by itself and saves a jump.
bool thread(SwitchInst &choice, ArrayRef<uint64_t> weights) {
  uint64_t last = 0;
  for (const auto &item : choice.cases())
    last = std::max(last, item.getCaseValue()->getLimitedValue());
  if (last >= MaxTableSize || !isInterpreter(choice, weights) ||
      choice.getCondition()->getType()->getIntegerBitWidth() > 64)
    return false;
  remark(choice, "threading", "each of {0} cases jumps straight to the next", choice.getNumCases());

  Function &function = *choice.getFunction();
  BasicBlock *from = choice.getParent();
  MapVector<BasicBlock *, uint64_t> targets;
  for (const auto &[next, weight] : zip(successors(&choice), weights))
    targets[next] += weight;
  IRBuilder<> builder(&choice);
  // A byte indexes a full table without a check.
  const uint64_t size = choice.getCondition()->getType()->isIntegerTy(8) ? 256 : last + 2;
  SmallVector<Constant *> labels(size, BlockAddress::get(choice.getDefaultDest()));
  for (const auto &item : choice.cases())
    labels[item.getCaseValue()->getZExtValue()] = BlockAddress::get(item.getCaseSuccessor());
  auto *type = ArrayType::get(builder.getPtrTy(), size);
  auto *table = new GlobalVariable(*function.getParent(), type, true, GlobalValue::PrivateLinkage,
                                   ConstantArray::get(type, labels), "__instr_dispatch");
  table->setComdat(function.getComdat());

  Value *index = builder.CreateZExt(choice.getCondition(), builder.getInt64Ty());
  if (!choice.getCondition()->getType()->isIntegerTy(8) &&
      !isa<UnreachableInst>(choice.getDefaultDest()->front()))
    index = builder.CreateBinaryIntrinsic(Intrinsic::umin, index, builder.getInt64(size - 1));
  IndirectBrInst *jump = builder.CreateIndirectBr(
      builder.CreateLoad(builder.getPtrTy(), builder.CreateGEP(builder.getPtrTy(), table, index)));
  for (const auto &[target, weight] : targets) {
    jump->addDestination(target);
    for (PHINode &phi : target->phis()) {
      Value *value = phi.getIncomingValueForBlock(from);
      phi.removeIncomingValueIf([&](unsigned i) { return phi.getIncomingBlock(i) == from; }, false);
      phi.addIncoming(value, from);
    }
  }
  choice.eraseFromParent();
  setCounts(*jump, to_vector(make_second_range(targets)));
  return true;
}

bool mayJumpIndirectly(const Function &function) {
  return !function.getFnAttribute("no-jump-tables").getValueAsBool() &&
         !function.getFnAttribute("target-features").getValueAsString().contains("+retpoline") &&
         !function.isPresplitCoroutine() && !function.hasAvailableExternallyLinkage() &&
         !function.hasFnAttribute(Attribute::AlwaysInline);
}

} // namespace

void improveSwitches(Function &function, FunctionAnalysisManager &analyses, uint64_t hotCount,
                     const Options &options) {
  if (!options.wants(Transform::Threading) && !options.wants(Transform::HotCases))
    return;
  SmallVector<SwitchInst *> hot;
  for (BasicBlock &block : function)
    if (auto *choice = dyn_cast<SwitchInst>(block.getTerminator());
        choice && choice->getNumCases() >= MinCases && hasValidBranchWeightMD(*choice) &&
        analyses.getResult<BlockFrequencyAnalysis>(function).getBlockProfileCount(&block).value_or(
            0) >= hotCount)
      hot.push_back(choice);

  for (SwitchInst *choice : hot) {
    const SmallVector<uint64_t> weights = weightsOf(*choice);
    const bool threaded = options.wants(Transform::Threading) && mayJumpIndirectly(function) &&
                          thread(*choice, weights);
    if (!threaded && options.wants(Transform::HotCases))
      testHotCaseFirst(*choice, weights);
  }
}

} // namespace instr
