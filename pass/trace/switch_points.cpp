#include "trace/switch_points.h"

#include "trace/eligibility.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace instr {
namespace {

// A loop with no more trips than this ends soon enough without testing the switch.
constexpr unsigned ShortLoopTrips = 1024;

bool endsInGoto(const BasicBlock *block) {
  return isa<IndirectBrInst>(block->getTerminator());
}

bool onlyComputes(const Loop &loop) {
  return all_of(loop.blocks(), [](const BasicBlock *block) {
    return none_of(*block, [](const Instruction &instruction) {
      return isRealCall(instruction) || instruction.isVolatile() || instruction.isAtomic();
    });
  });
}

// Whether a loop can do without a test of the switch. Tests cost most in tight loops, so one
// without calls, atomics or volatile accesses is spared if it is short. Outside main, it is also
// spared if an outer loop has a test, or if its trip count is unknown, which suggests a short
// search.
bool goesUntested(const Loop &loop, ScalarEvolution &evolution, bool isMain) {
  if (!onlyComputes(loop))
    return false;
  if (!isMain && !loop.isOutermost())
    return true;
  const unsigned trips = evolution.getSmallConstantMaxTripCount(&loop);
  return loop.isInnermost() && ((trips && trips <= ShortLoopTrips) ||
                                (!isMain && !evolution.hasLoopInvariantBackedgeTakenCount(&loop)));
}

// Chooses the loop headers that test the switch. The copy returns to the original only at outermost
// loops, except in main: a branch into an inner loop makes the loops around it irreducible, which
// slows them.
void findLoopCrossings(Function &function, FunctionAnalysisManager &analyses,
                       Crossings &crossings) {
  const LoopInfo &loops = analyses.getResult<LoopAnalysis>(function);
  ScalarEvolution &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  const bool isMain = function.getName() == "main";
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> backEdges;
  FindFunctionBackedges(function, backEdges);
  for (const auto &[latch, head] : backEdges) {
    const Loop *loop = loops.isLoopHeader(head) ? loops.getLoopFor(head) : nullptr;
    if (loop && goesUntested(*loop, evolution, isMain))
      continue;
    // An inner loop with a computed goto needs no test here, as each label gets one below.
    if (!head->isEHPad() && !(loop && any_of(loop->blocks(), endsInGoto) && !loop->isOutermost()))
      crossings.heads[const_cast<BasicBlock *>(head)] =
          isMain || loops.getLoopDepth(head) <= (loop ? 1 : 0);
  }
}

} // namespace

Crossings findCrossings(const Tracing &tracing, Function &function,
                        FunctionAnalysisManager &analyses) {
  Crossings crossings;
  SmallVector<Instruction *> switchingCalls;
  for (Instruction &instruction : instructions(function)) {
    // Crossing between the copies needs a phi for each live value, and a token cannot have one.
    if (instruction.getType()->isTokenTy())
      return crossings;
    if (auto *call = dyn_cast<CallBase>(&instruction);
        call && tracing.switchers.contains(call->getCalledOperand()) &&
        !isa_and_nonnull<ReturnInst>(call->getNextNode()))
      switchingCalls.push_back(call);
  }
  if (tracing.options.memoryTrace) {
    findLoopCrossings(function, analyses, crossings);
    for (Instruction *call : switchingCalls)
      crossings
          .heads[call->isTerminator() ? call->getSuccessor(0)
                                      : call->getParent()->splitBasicBlock(call->getNextNode())] =
          true;
  }
  // A label's address is always that of the original block. So the copy's computed gotos branch to
  // the original's, and each label tests the switch to get back into the copy.
  for (BasicBlock &block : function)
    if (endsInGoto(&block))
      crossings.gotos.push_back(&block);
  for (BasicBlock *&block : crossings.gotos) {
    block = block->splitBasicBlock(block->getTerminator());
    for (BasicBlock *label : successors(block))
      crossings.heads[label] = false;
  }
  return crossings;
}

} // namespace instr
