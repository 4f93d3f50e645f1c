// The continuation is copied to before the call, with zero in place of each value that is not known
// yet. The copy serves only to run the probes.
#include "lower/hoist_probes.h"

#include "support/edge_insertion.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SCCIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace instr {
namespace {

// How many bytes of stack a recursion may use before it gives up exact counts for tail calls.
constexpr uint64_t ExactStackBytes = 16 << 10;
// A mark that is further away than this was left on another stack.
constexpr uint64_t SameStackBytes = 1 << 20;

bool hasProbes(const Instruction &instruction) {
  return probeNumber(instruction) || definedCallee(instruction);
}

// Whether every path from `from` out of the function passes through `block`.
bool cannotAvoid(const BasicBlock *from, const BasicBlock *block) {
  SmallVector<const BasicBlock *> pending{from};
  SmallPtrSet<const BasicBlock *, 8> visited{from, block};
  while (!pending.empty()) {
    const BasicBlock *at = pending.pop_back_val();
    if (succ_empty(at))
      return false;
    for (const BasicBlock *next : successors(at))
      if (visited.insert(next).second)
        pending.push_back(next);
  }
  return true;
}

} // namespace

ProbeHoister::ProbeHoister(const Continuation &continuation, bool mayStop,
                           InstrumentationState &training)
    : continuation(continuation), call(continuation.call()), mayStop(mayStop), training(training) {
  findUnknownValues();
  findGuessedProbes();
}

// The blocks between `branch` and the point where its paths join again.
SmallPtrSet<const BasicBlock *, 8> ProbeHoister::blocksAfter(const Instruction &branch) const {
  SmallPtrSet<const BasicBlock *, 8> blocks;
  SmallVector<const BasicBlock *> pending(successors(&branch));
  while (!pending.empty()) {
    const BasicBlock *block = pending.pop_back_val();
    if (!blocks.contains(block) &&
        (block == branch.getParent() || !cannotAvoid(branch.getParent(), block))) {
      blocks.insert(block);
      append_range(pending, successors(block));
    }
  }
  return blocks;
}

void ProbeHoister::findUnknownValues() {
  SmallVector<const Instruction *> pending;
  const auto add = [&](const Instruction *instruction) {
    if (unknown.insert(instruction).second)
      pending.push_back(instruction);
  };
  add(&call);
  for (const Instruction *instruction : continuation.instructions) {
    if (!canRunAnywhere(*instruction) && !isa<PHINode>(instruction) &&
        !instruction->isTerminator() && !probeNumber(*instruction) &&
        !continuation.movable.contains(instruction))
      add(instruction);
  }
  while (!pending.empty()) {
    const Instruction *instruction = pending.pop_back_val();
    for (const User *user : instruction->users())
      if (continuation.instructions.contains(const_cast<Instruction *>(cast<Instruction>(user))))
        add(cast<Instruction>(user));
    if (!isa<BranchInst, SwitchInst>(instruction))
      continue;
    SmallPtrSet<const BasicBlock *, 8> blocks = blocksAfter(*instruction);
    uncertainBlocks.insert(blocks.begin(), blocks.end());
    blocks.insert(instruction->getParent());
    for (const BasicBlock *block : blocks)
      for (const BasicBlock *next : successors(block))
        for (const PHINode &phi : next->phis())
          add(&phi);
  }
}

void ProbeHoister::findGuessedProbes() {
  if (any_of(unknown, [](const Instruction *at) { return isa<BranchInst, SwitchInst>(at); })) {
    for (auto component = scc_begin(call.getParent()); !component.isAtEnd(); ++component) {
      if (!component.hasCycle())
        continue;
      cutsLoops = true;
      for (const BasicBlock *block : depth_first(component->front()))
        uncertainBlocks.insert(block);
    }
  }
  // No probe runs when an exception passes through a tail call.
  if (const auto *invoke = dyn_cast<InvokeInst>(&call))
    for (const BasicBlock *block : depth_first(invoke->getUnwindDest()))
      uncertainBlocks.insert(block);
  for (const Instruction *instruction : drop_begin(continuation.instructions))
    if (hasProbes(*instruction) &&
        (unknown.contains(instruction) || uncertainBlocks.contains(instruction->getParent())))
      guessedProbes.insert(instruction);
}

void ProbeHoister::markEstimated(const Instruction &instruction) {
  if (const Function *callee = definedCallee(instruction)) {
    if (markedFunctions.insert(callee).second)
      for (const Instruction &inner : instructions(*callee))
        markEstimated(inner);
  } else if (const std::optional<uint32_t> number = probeNumber(instruction)) {
    const Probe &probe = training.probes[*number];
    for (const uint32_t slot : {probe.slot, probe.falseSlot})
      if (slot != NoSlot && !probe.isSampled())
        guessedSlots[probe.function].push_back(slot);
  }
}

// Makes the copy of an instruction fit to run before the call, which will follow in `end`.
void ProbeHoister::adapt(const Instruction &original, Instruction &copy, BasicBlock *end) {
  const auto replaceWithJump = [&](BasicBlock *target) {
    IRBuilder<>(&copy).CreateBr(target);
    copy.eraseFromParent();
  };
  if (const std::optional<uint32_t> number = probeNumber(copy)) {
    Probe probe = training.probes[*number];
    if (probe.isSampled() && guessedProbes.contains(&original)) {
      copy.eraseFromParent();
    } else if (probe.kind == Probe::CallExit && mayStop) {
      probe.kind = Probe::CallTail;
      probe.slot += INSTR_SLOT_TAIL - INSTR_SLOT_EXIT;
      renumberProbe(copy, training.addProbe(probe));
    } else if (probe.predictionSlot != NoSlot && guessedProbes.contains(&original)) {
      probe.predictionSlot = NoSlot;
      renumberProbe(copy, training.addProbe(probe));
    }
  } else if (isa<ReturnInst, ResumeInst, UnreachableInst>(copy)) {
    replaceWithJump(end);
  } else if (isa<BranchInst, SwitchInst>(copy)) {
    // A guess may lead to poison where the true value would not.
    if (copy.getNumSuccessors() > 1 && (needsGuess() || unknown.contains(&original)))
      copy.setOperand(0, IRBuilder<>(&copy).CreateFreeze(copy.getOperand(0)));
  } else if (unknown.contains(&original) && !isa<PHINode>(copy) && !canRunAnywhere(original)) {
    if (!copy.getType()->isVoidTy())
      copy.replaceAllUsesWith(Constant::getNullValue(copy.getType()));
    if (auto *invoke = dyn_cast<InvokeInst>(&copy)) {
      invoke->getUnwindDest()->removePredecessor(copy.getParent(), /*KeepOneInputPHIs=*/true);
      replaceWithJump(invoke->getNormalDest());
    } else {
      copy.eraseFromParent();
    }
  } else if (unknown.contains(&original)) {
    copy.dropPoisonGeneratingAnnotations();
    copy.dropUBImplyingAttrsAndMetadata();
  }
}

// The function's stack mark is the stack pointer of its outermost activation that is waiting for
// such a call, or 0. A longjmp or an exception can leave a stale mark. That does little harm: it
// matters only to an activation that really is that much deeper in the same stack.
void ProbeHoister::branchIfDeep(Instruction &jump, BasicBlock *deep) {
  const Instruction *anyProbe =
      *find_if(continuation.instructions, [](const Instruction *at) { return probeNumber(*at); });
  const auto markProbe = [&](Probe::Kind kind, Value *operand, Instruction *position) {
    const uint32_t function = training.probes[probeNumber(*anyProbe).value_or(0)].function;
    return insertProbe(training.addProbe({kind, function}), operand, position);
  };

  IRBuilder<> builder(&jump);
  Value *mark = markProbe(Probe::LoadStackMark, builder.getInt64(0), &jump);
  Value *here = builder.CreatePtrToInt(builder.CreateStackSave(), builder.getInt64Ty());
  Value *used = builder.CreateSub(mark, here);
  Value *isDeep = builder.CreateICmpULT(builder.CreateSub(used, builder.getInt64(ExactStackBytes)),
                                        builder.getInt64(SameStackBytes));
  builder.CreateCondBr(isDeep, deep, call.getParent(),
                       MDBuilder(call.getContext()).createUnlikelyBranchWeights());
  jump.eraseFromParent();

  builder.SetInsertPoint(&call);
  Value *isNested = builder.CreateICmpULT(used, builder.getInt64(ExactStackBytes));
  markProbe(Probe::StoreStackMark, builder.CreateSelect(isNested, mark, here), &call);
  markProbe(Probe::StoreStackMark, mark,
            call.isTerminator() ? positionOnEdge(call, 0) : call.getNextNode());
}

CallInst *ProbeHoister::addTailCall(const PlainReturn &plain, bool onlyWhenDeep) {
  for (const Instruction *instruction : continuation.instructions)
    if (guessedProbes.contains(instruction))
      markEstimated(*instruction);

  Function &function = *call.getFunction();
  BasicBlock *head = call.getParent();
  head->splitBasicBlock(&call);
  ValueToValueMapTy copies;
  const SmallVector<BasicBlock *> blocks = continuation.copyInto(function, copies);
  BasicBlock *end = BasicBlock::Create(function.getContext(), "", &function, call.getParent());
  ValueToValueMapTy moved;
  for (const Instruction *instruction : continuation.movable)
    moved[instruction] = copies[instruction];
  IRBuilder<> builder(end);
  CallInst *tailCall = plain.emit(builder, moved);

  for (const Instruction *instruction : continuation.instructions)
    adapt(*instruction, *cast<Instruction>(copies[instruction]), end);

  // A loop whose course was guessed might never end, so the copy stops at its first back edge.
  if (cutsLoops) {
    SmallPtrSet<const BasicBlock *, 8> earlier;
    for (BasicBlock *block : ReversePostOrderTraversal<BasicBlock *>(blocks.front())) {
      earlier.insert(block);
      Instruction *branch = block->getTerminator();
      for (unsigned i = 0; i < branch->getNumSuccessors(); i++) {
        if (BasicBlock *header = branch->getSuccessor(i);
            earlier.contains(header) && header != end) {
          header->removePredecessor(block, /*KeepOneInputPHIs=*/true);
          branch->setSuccessor(i, end);
        }
      }
    }
  }

  for (const auto &[source, slots] : guessedSlots) {
    Probe guess{Probe::Guess, source};
    guess.index = training.guessedSlots.size();
    training.guessedSlots.push_back(slots);
    insertProbe(training.addProbe(guess), nullptr, tailCall);
  }

  if (onlyWhenDeep)
    branchIfDeep(*head->getTerminator(), blocks.front());
  else
    head->getTerminator()->setSuccessor(0, blocks.front());
  return tailCall;
}

} // namespace instr
