#include "transform/register_pressure.h"

#include "support/remark.h"
#include "transform/widening_products.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace instr {
namespace {

// How many basic blocks back to look for the test that made a value known.
constexpr unsigned MaxTestDistance = 4;

// A value that an earlier branch has shown to equal `known` on the edge from `from` to `to`.
Value *variableHolding(const Constant *known, const BasicBlock *from, const BasicBlock *to) {
  for (unsigned i = 0; from && i < MaxTestDistance; i++) {
    const auto *branch = dyn_cast<BranchInst>(from->getTerminator());
    const auto *test =
        branch && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
    if (test && test->isEquality() && test->getOperand(1) == known &&
        branch->getSuccessor(0) != branch->getSuccessor(1) &&
        branch->getSuccessor(test->getPredicate() == CmpInst::ICMP_NE) == to)
      return test->getOperand(0);
    to = std::exchange(from, from->getSinglePredecessor());
  }
  return nullptr;
}

// In `if (x) x = f();`, GVN replaces x by 0 in the phi that follows. The back end then writes 0 to
// a register that already holds it. This puts x back in the phi.
unsigned keepVariables(BasicBlock &block) {
  unsigned changes = 0;
  for (PHINode &phi : block.phis())
    for (Use &incoming : phi.incoming_values())
      if (isa<ConstantInt, ConstantPointerNull>(incoming))
        if (Value *variable =
                variableHolding(cast<Constant>(incoming), phi.getIncomingBlock(incoming), &block)) {
          incoming = variable;
          changes++;
        }
  return changes;
}

// LICM moves `base + 8` out of a loop, where it takes a register or a stack slot of its own. Next
// to its use it is part of an addressing mode.
unsigned recomputeAddress(GetElementPtrInst &address, const LoopInfo &loops) {
  SmallDenseMap<BasicBlock *, Instruction *> copies;
  for (Use &use : make_early_inc_range(address.uses())) {
    auto *user = cast<Instruction>(use.getUser());
    BasicBlock *block =
        isa<PHINode>(user) ? cast<PHINode>(user)->getIncomingBlock(use) : user->getParent();
    const Loop *loop = loops.getLoopFor(block);
    if (!loop || loop->contains(&address) || block->isEHPad())
      continue;
    Instruction *&copy = copies[block];
    if (!copy) {
      copy = address.clone();
      copy->insertInto(block, block->getFirstInsertionPt());
      copy->dropLocation();
    }
    use = copy;
  }
  return !copies.empty();
}

unsigned recomputeAddresses(Function &function, const LoopInfo &loops) {
  SmallVector<GetElementPtrInst *> addresses;
  for (Instruction &instruction : instructions(function))
    if (auto *address = dyn_cast<GetElementPtrInst>(&instruction);
        address && address->hasAllConstantIndices())
      addresses.push_back(address);
  unsigned changes = 0;
  // In reverse, so that a GEP is copied into a loop after the GEPs that use it have been.
  for (GetElementPtrInst *address : reverse(addresses))
    changes += recomputeAddress(*address, loops);
  return changes;
}

void loadInPredecessors(LoadInst &load, PHINode &address) {
  BasicBlock *block = load.getParent();
  for (BasicBlock *from : SmallSetVector<BasicBlock *, 8>(pred_begin(block), pred_end(block)))
    if (!from->getUniqueSuccessor())
      SplitCriticalEdge(
          from, block,
          CriticalEdgeSplittingOptions().setMergeIdenticalEdges().setKeepOneInputPHIs());
  PHINode *loaded = PHINode::Create(load.getType(), 0, "", block->begin());
  SmallDenseMap<BasicBlock *, Instruction *> copies;
  for (const auto &[from, pointer] : zip(address.blocks(), address.incoming_values())) {
    Instruction *&copy = copies[from];
    if (!copy) {
      copy = load.clone();
      copy->setOperand(LoadInst::getPointerOperandIndex(), pointer);
      copy->insertInto(from, from->getTerminator()->getIterator());
    }
    loaded->addIncoming(copy, from);
  }
  load.replaceAllUsesWith(loaded);
  load.eraseFromParent();
  address.eraseFromParent();
}

// InstCombine turns a phi of loads into a load from a phi of addresses. Each predecessor must then
// compute in a register an address that was free as an addressing mode. This moves the loads back.
unsigned separateLoads(BasicBlock &block) {
  if (block.getUniquePredecessor() || !all_of(predecessors(&block), [](const BasicBlock *from) {
        return isa<BranchInst, SwitchInst>(from->getTerminator());
      }))
    return 0;
  unsigned changes = 0;
  for (Instruction &instruction : make_early_inc_range(block)) {
    if (instruction.mayHaveSideEffects())
      break;
    auto *load = dyn_cast<LoadInst>(&instruction);
    auto *address = load ? dyn_cast<PHINode>(load->getPointerOperand()) : nullptr;
    if (address && address->getParent() == &block && address->hasOneUse()) {
      loadInPredecessors(*load, *address);
      changes++;
    }
  }
  return changes;
}

unsigned spare(Function &function, FunctionAnalysisManager &analyses, ArrayRef<BasicBlock *> hot) {
  if (hot.empty())
    return 0;
  unsigned changes = markWideningProducts(function);
  for (BasicBlock &block : function)
    changes += keepVariables(block);
  for (BasicBlock *block : hot)
    changes += separateLoads(*block);
  analyses.invalidate(function, PreservedAnalyses::none());
  return changes + recomputeAddresses(function, analyses.getResult<LoopAnalysis>(function));
}

} // namespace

void spareRegisters(Function &function, FunctionAnalysisManager &analyses, uint64_t hotCount) {
  const auto &counts = analyses.getResult<BlockFrequencyAnalysis>(function);
  SmallVector<BasicBlock *> hot;
  uint64_t most = 0;
  for (BasicBlock &block : function)
    if (const uint64_t count = counts.getBlockProfileCount(&block).value_or(0); count >= hotCount) {
      hot.push_back(&block);
      most = std::max(most, count);
    }
  if (const unsigned changes = spare(function, analyses, hot))
    remark(function.getEntryBlock().back(), "registers",
           "{0} addresses and constants are rewritten for the register allocator, in code that ran "
           "up to an estimated {1} times",
           changes, Times{most});
}

void spareRegistersInLoops(Function &function, FunctionAnalysisManager &analyses) {
  SmallVector<BasicBlock *> blocks;
  for (const Loop *loop : analyses.getResult<LoopAnalysis>(function))
    append_range(blocks, loop->blocks());
  spare(function, analyses, blocks);
}

} // namespace instr
