#include "trace_tail_calls.h"

#include "trace_program.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace instr {
namespace {

// The instruction before `position` that will be code.
Instruction *previousCode(Instruction &position) {
  Instruction *previous = position.getPrevNode();
  while (previous && (previous->isLifetimeStartOrEnd() || previous->isDebugOrPseudoInst()))
    previous = previous->getPrevNode();
  return previous;
}

CallInst *tailCallYielding(Instruction &position, const Value *result) {
  auto *call = dyn_cast_or_null<CallInst>(previousCode(position));
  return call && call->isTailCall() && isRealCall(*call) &&
                 (!result || result == call || isa<UndefValue>(result))
             ? call
             : nullptr;
}

bool onlyForwards(Instruction &terminator) {
  const Instruction *previous = previousCode(terminator);
  return !previous || isa<PHINode>(previous);
}

} // namespace

void exposeTailCalls(Function &function) {
  // Blocks that do nothing but lead to a return, each with the value that is returned.
  SmallVector<std::pair<BasicBlock *, Value *>> pending;
  SmallVector<std::pair<CallInst *, Value *>> calls;
  for (BasicBlock &block : function)
    if (auto *exit = dyn_cast<ReturnInst>(block.getTerminator()); exit && onlyForwards(*exit))
      pending.emplace_back(&block, exit->getReturnValue());
  while (!pending.empty()) {
    const auto [block, returned] = pending.pop_back_val();
    for (BasicBlock *from : predecessors(block)) {
      Instruction *jump = from->getTerminator();
      if (!isa<BranchInst>(jump) || jump->getNumSuccessors() != 1)
        continue;
      Value *result = returned ? returned->DoPHITranslation(block, from) : nullptr;
      if (CallInst *call = tailCallYielding(*jump, result))
        calls.emplace_back(call, result);
      else if (onlyForwards(*jump))
        pending.emplace_back(from, result);
    }
  }
  for (const auto &[call, result] : calls) {
    Instruction *jump = call->getParent()->getTerminator();
    jump->getSuccessor(0)->removePredecessor(call->getParent());
    IRBuilder<>(jump).Insert(ReturnInst::Create(function.getContext(), result));
    jump->eraseFromParent();
  }
  EliminateUnreachableBlocks(function);
}

CallInst *tailCallBefore(ReturnInst &exit) {
  if (CallInst *required = exit.getParent()->getTerminatingMustTailCall())
    return required;
  return tailCallYielding(exit, exit.getReturnValue());
}

} // namespace instr
