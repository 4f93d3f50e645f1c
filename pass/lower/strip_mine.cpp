#include "lower/strip_mine.h"

#include "support/expander.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace instr {
namespace {

constexpr uint64_t StripLength = 1 << 16;
constexpr size_t MaxCounts = 5; // Each count in the loop takes a register.

// Whether the block is a loop that runs to its end unobserved. One with volatile or atomic accesses
// may be waiting for a signal or another thread, and must count each iteration as it happens.
bool isPlainLoop(const BasicBlock &block) {
  const auto *latch = dyn_cast<BranchInst>(block.getTerminator());
  return latch && latch->isConditional() && is_contained(successors(&block), &block) &&
         pred_size(&block) == 2 && !block.hasAddressTaken() &&
         none_of(block, [](const Instruction &instruction) {
           return instruction.isVolatile() || instruction.isAtomic() ||
                  (isa<CallBase>(instruction) && !probeNumber(instruction) &&
                   instruction.mayHaveSideEffects());
         });
}

// Wraps the loop in an outer loop over strips. `repeats` is its backedge-taken count. Returns the
// length of the current strip, and the instruction that follows it.
std::pair<Value *, Instruction *> addStrips(BasicBlock *before, BasicBlock *loop, Value *repeats) {
  auto *latch = cast<BranchInst>(loop->getTerminator());
  const unsigned exitIndex = latch->getSuccessor(0) == loop;
  BasicBlock *exit = latch->getSuccessor(exitIndex);
  BasicBlock *start = BasicBlock::Create(loop->getContext(), "", loop->getParent(), loop);
  BasicBlock *end =
      BasicBlock::Create(loop->getContext(), "", loop->getParent(), loop->getNextNode());
  before->getTerminator()->replaceSuccessorWith(loop, start);
  exit->replacePhiUsesWith(loop, end);

  IRBuilder<> builder(start);
  for (PHINode &inner : loop->phis()) {
    PHINode *outer = builder.CreatePHI(inner.getType(), 2);
    outer->addIncoming(inner.getIncomingValueForBlock(before), before);
    outer->addIncoming(inner.getIncomingValueForBlock(loop), end);
    inner.setIncomingValueForBlock(before, outer);
    inner.replaceIncomingBlockWith(before, start);
  }
  PHINode *left = builder.CreatePHI(builder.getInt64Ty(), 2);
  Value *last =
      builder.CreateBinaryIntrinsic(Intrinsic::umin, left, builder.getInt64(StripLength - 1));
  Value *length = builder.CreateNUWAdd(last, builder.getInt64(1));
  builder.CreateBr(loop);

  builder.SetInsertPoint(loop, loop->begin());
  PHINode *done = builder.CreatePHI(builder.getInt64Ty(), 2);
  builder.SetInsertPoint(latch);
  Value *next = builder.CreateNUWAdd(done, builder.getInt64(1));
  done->addIncoming(builder.getInt64(0), start);
  done->addIncoming(next, loop);
  latch->setCondition(
      builder.CreateICmp(exitIndex ? CmpInst::ICMP_NE : CmpInst::ICMP_EQ, next, length));
  latch->setSuccessor(exitIndex, end);

  builder.SetInsertPoint(end);
  left->addIncoming(repeats, before);
  left->addIncoming(builder.CreateSub(left, length), end);
  Instruction *again = builder.CreateCondBr(builder.CreateICmpEQ(left, last), exit, start);
  again->setMetadata(LLVMContext::MD_prof,
                     MDBuilder(loop->getContext()).createLikelyBranchWeights());
  return {length, again};
}

bool isSum(const Count *count) {
  return count->kind == Count::One || count->kind == Count::Amount || count->kind == Count::Seldom;
}

// Sums `amount` over a strip. Conditions are summed in 32 bits, which vectorises better and cannot
// overflow in one strip.
Value *accumulate(Value *amount, BasicBlock *loop) {
  IRBuilder<> builder(loop, loop->begin());
  Type *type = amount->getType()->isIntegerTy(1) ? builder.getInt32Ty() : builder.getInt64Ty();
  PHINode *before = builder.CreatePHI(type, 2);
  builder.SetInsertPoint(loop->getTerminator());
  Value *after = builder.CreateAdd(before, builder.CreateZExt(amount, type));
  for (BasicBlock *from : predecessors(loop))
    before->addIncoming(from == loop ? after : Constant::getNullValue(type), from);
  return after;
}

} // namespace

void countByStrips(Function &function, MutableArrayRef<Count> counts,
                   FunctionAnalysisManager &analyses) {
  MapVector<BasicBlock *, SmallVector<Count *, 1>> only;
  for (Count &count : counts)
    only[count.position->getParent()].push_back(&count);
  only.remove_if([](const auto &entry) {
    return entry.second.size() > MaxCounts || !all_of(entry.second, isSum) ||
           !isPlainLoop(*entry.first);
  });
  if (only.empty() || function.hasOptSize())
    return;

  // Edges have been split since these were computed.
  analyses.clear(function, function.getName());
  ScalarEvolution &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  const LoopInfo &loops = analyses.getResult<LoopAnalysis>(function);
  SCEVExpander expander = makeExpander(evolution);
  SmallVector<std::tuple<BasicBlock *, BasicBlock *, WeakTrackingVH>> plans;
  Type *word = Type::getInt64Ty(function.getContext());
  for (BasicBlock *block : make_first_range(only)) {
    const Loop *loop = loops.getLoopFor(block);
    BasicBlock *before = loop && loop->getNumBlocks() == 1 ? loop->getLoopPredecessor() : nullptr;
    const SCEV *repeats = before ? evolution.getBackedgeTakenCount(loop) : nullptr;
    if (repeats && !isa<SCEVCouldNotCompute>(repeats) && isa<BranchInst>(before->getTerminator()) &&
        !only.contains(before) && repeats->getType()->getIntegerBitWidth() <= 64 &&
        expander.isSafeToExpandAt(repeats, before->getTerminator()))
      plans.emplace_back(block, before,
                         expander.expandCodeFor(evolution.getNoopOrZeroExtend(repeats, word), word,
                                                before->getTerminator()));
  }
  expander.clear();
  for (const auto &[block, before, repeats] : plans) {
    const auto [length, end] = addStrips(before, block, repeats);
    for (Count *count : only[block]) {
      count->operand = count->kind == Count::One ? length : accumulate(count->operand, block);
      count->kind = Count::Amount;
      count->position = end;
    }
  }
}

} // namespace instr
