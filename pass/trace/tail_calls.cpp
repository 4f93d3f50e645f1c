#include "trace/tail_calls.h"

#include "support/tail_position.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace instr {
namespace {

bool generatesNoCode(const Instruction &instruction) {
  return instruction.isLifetimeStartOrEnd() || instruction.isDebugOrPseudoInst();
}

// The path to the return, if `block` ends in a call that the back end may turn into a jump.
std::optional<ReturnPath> markedTailCallIn(BasicBlock &block) {
  auto *call = dyn_cast_or_null<CallInst>(lastCallIn(block, generatesNoCode));
  if (!call || !call->isTailCall())
    return std::nullopt;
  std::optional<ReturnPath> path = pathToReturn(*call, generatesNoCode);
  return path && path->returnsResult() ? path : std::nullopt;
}

} // namespace

void exposeTailCalls(Function &function) {
  for (BasicBlock &block : function) {
    auto *jump = dyn_cast<BranchInst>(block.getTerminator());
    const std::optional<ReturnPath> path = jump ? markedTailCallIn(block) : std::nullopt;
    if (!path)
      continue;
    IRBuilder<>(jump).Insert(ReturnInst::Create(function.getContext(), path->returned()));
    jump->getSuccessor(0)->removePredecessor(&block);
    jump->eraseFromParent();
  }
  EliminateUnreachableBlocks(function);
}

CallInst *tailCallBefore(ReturnInst &exit) {
  if (CallInst *required = exit.getParent()->getTerminatingMustTailCall())
    return required;
  const std::optional<ReturnPath> path = markedTailCallIn(*exit.getParent());
  return path ? path->call : nullptr;
}

} // namespace instr
