#include "lower/continuation.h"

#include "support/probe.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace instr {
namespace {

// Bounds the time spent on one call. A switch takes about three instructions for each case.
constexpr unsigned MaxContinuationSize = 1000;

// Probes count as writes to inaccessible memory, which no load can read.
bool writesProgramMemory(const CallBase &call) {
  return !call.getMemoryEffects().getWithoutLoc(IRMemLocation::InaccessibleMem).onlyReadsMemory();
}

// Whether LLVM's tail recursion elimination would move `instruction` above `call` in a plain build.
// It no longer can once the function writes counters.
bool canPrecedeRecursion(const Instruction &instruction, const CallBase &call,
                         const MayNotReturn &returning) {
  if (const auto *load = dyn_cast<LoadInst>(&instruction)) {
    const auto *global = dyn_cast<GlobalVariable>(getUnderlyingObject(load->getPointerOperand()));
    return (!writesProgramMemory(call) || (global && global->isConstant())) &&
           (!returning.mayStop(call) || isSafeToSpeculativelyExecute(load));
  }
  const auto *other = dyn_cast<CallBase>(&instruction);
  return other && definedCallee(*other) &&
         (!writesProgramMemory(call) || other->onlyAccessesInaccessibleMemory());
}

} // namespace

bool canRunAnywhere(const Instruction &instruction) {
  return isSafeToSpeculativelyExecute(&instruction) && !instruction.mayReadFromMemory();
}

bool Effects::isHarmless(const Instruction &instruction) {
  if (const auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction))
    return intrinsic->isAssumeLikeIntrinsic() || probeNumber(instruction) ||
           !intrinsic->mayHaveSideEffects();
  const auto *call = dyn_cast<CallInst>(&instruction);
  if (!call)
    return isa<BranchInst, SwitchInst, ReturnInst, UnreachableInst, ResumeInst>(instruction) ||
           !(instruction.mayHaveSideEffects() || instruction.isTerminator() ||
             isa<AllocaInst>(instruction));
  const Function *callee = definedCallee(*call);
  if (!callee)
    return !call->mayHaveSideEffects() && !call->isInlineAsm();
  if (!call->willReturn() || !call->doesNotThrow() || writesProgramMemory(*call))
    return false;
  // The entry is false while the function is being examined, which rules out recursive ones.
  if (harmlessFunctions.try_emplace(callee, false).second) {
    const bool harmless =
        all_of(instructions(*callee), [&](const Instruction &inner) { return isHarmless(inner); });
    harmlessFunctions[callee] = harmless;
  }
  return harmlessFunctions[callee];
}

std::optional<Continuation> Continuation::of(CallBase &call, Effects &effects,
                                             const MayNotReturn &returning) {
  Continuation result;
  bool returns = false;
  SmallVector<Instruction *> pending{&call};
  SmallPtrSet<const BasicBlock *, 8> visited;
  while (!pending.empty()) {
    Instruction *first = pending.pop_back_val();
    BasicBlock *block = first->getParent();
    for (Instruction &instruction : make_range(first->getIterator(), block->end())) {
      if ((&instruction != &call && !effects.isHarmless(instruction)) ||
          result.instructions.size() == MaxContinuationSize)
        return std::nullopt;
      result.instructions.insert(&instruction);
      returns |= isa<ReturnInst>(instruction);
      if (&instruction != &call && isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction))
        result.isStraight = false;
    }
    result.isStraight &= succ_size(block) <= 1;
    for (BasicBlock *next : successors(block)) {
      if (next == call.getParent())
        return std::nullopt;
      if (visited.insert(next).second)
        pending.push_back(&next->front());
    }
  }
  if (!returns)
    return std::nullopt;
  result.findMovable(returning);
  return result;
}

void Continuation::findMovable(const MayNotReturn &returning) {
  const bool isRecursion = call().getCalledFunction() == call().getFunction();
  const auto isAvailable = [&](Value *operand) {
    auto *definition = dyn_cast<Instruction>(operand);
    return !definition || !instructions.contains(definition) || movable.contains(definition);
  };
  for (Instruction *at = call().getNextNode(); at; at = at->getNextNode())
    if (all_of(at->operands(), isAvailable) &&
        (canRunAnywhere(*at) || (isRecursion && canPrecedeRecursion(*at, call(), returning))))
      movable.insert(at);
}

SmallVector<BasicBlock *> Continuation::copyInto(Function &function,
                                                 ValueToValueMapTy &copies) const {
  SmallVector<BasicBlock *> blocks;
  for (Instruction *instruction : instructions) {
    if (!copies.count(instruction->getParent())) {
      blocks.push_back(
          BasicBlock::Create(function.getContext(), "", &function,
                             &function == call().getFunction() ? call().getParent() : nullptr));
      copies[instruction->getParent()] = blocks.back();
    }
    Instruction *copy = instruction->clone();
    copy->insertInto(blocks.back(), blocks.back()->end());
    copies[instruction] = copy;
  }
  for (BasicBlock *block : blocks) {
    for (PHINode &phi : block->phis()) {
      phi.removeIncomingValueIf([&](unsigned i) { return !copies.count(phi.getIncomingBlock(i)); },
                                /*DeletePHIIfEmpty=*/false);
      for (unsigned i = 0; i < phi.getNumIncomingValues(); i++)
        phi.setIncomingBlock(i, cast<BasicBlock>(copies[phi.getIncomingBlock(i)]));
    }
    for (Instruction &copy : *block)
      for (Use &operand : copy.operands())
        if (Value *replacement = copies.lookup(operand))
          operand = replacement;
  }
  return blocks;
}

} // namespace instr
