#include "support/tail_position.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Constants.h>

using namespace llvm;

namespace instr {

Value *ReturnPath::resolve(Value *value) const {
  const auto found = phis.find(value);
  return found == phis.end() ? value : found->second;
}

bool ReturnPath::returnsResult() const {
  const Value *value = returned();
  return !value || value == call || isa<UndefValue>(value);
}

std::optional<ReturnPath> pathToReturn(CallInst &call,
                                       function_ref<bool(const Instruction &)> canPass) {
  ReturnPath path;
  path.call = &call;
  SmallPtrSet<const BasicBlock *, 4> visited{call.getParent()};
  Instruction *at = call.getNextNode();
  while (!isa<ReturnInst>(at)) {
    if (!at->isTerminator()) {
      if (!canPass(*at))
        return std::nullopt;
      path.instructions.push_back(at);
      at = at->getNextNode();
      continue;
    }
    if (!isa<BranchInst>(at) || at->getNumSuccessors() != 1 ||
        !visited.insert(at->getSuccessor(0)).second)
      return std::nullopt;
    for (PHINode &phi : at->getSuccessor(0)->phis()) {
      Value *incoming = path.resolve(phi.getIncomingValueForBlock(at->getParent()));
      path.phis[&phi] = incoming;
    }
    at = &*at->getSuccessor(0)->getFirstNonPHIIt();
  }
  path.exit = cast<ReturnInst>(at);
  return path;
}

CallBase *lastCallIn(BasicBlock &block, function_ref<bool(const Instruction &)> canPass) {
  for (Instruction &instruction : reverse(block)) {
    if (canPass(instruction))
      continue;
    auto *call = dyn_cast<CallBase>(&instruction);
    if (call || !instruction.isTerminator())
      return call && !call->isInlineAsm() && call->getIntrinsicID() == Intrinsic::not_intrinsic
                 ? call
                 : nullptr;
  }
  return nullptr;
}

} // namespace instr
