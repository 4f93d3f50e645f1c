#include "lower/unhurried_blocks.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace instr {
namespace {

DenseSet<const BasicBlock *> reachedWithoutUnwinding(const Function &function) {
  SmallVector<const BasicBlock *> pending{&function.getEntryBlock()};
  DenseSet<const BasicBlock *> reached{pending.front()};
  while (!pending.empty())
    for (const BasicBlock *next : successors(pending.pop_back_val()))
      if (!next->isLandingPad() && reached.insert(next).second)
        pending.push_back(next);
  return reached;
}

} // namespace

DenseSet<const BasicBlock *> findUnhurriedBlocks(const Function &function, bool isHuge) {
  DenseSet<const BasicBlock *> found;
  if (isHuge)
    for (auto component = scc_begin(&function); !component.isAtEnd(); ++component)
      if (!component.hasCycle())
        found.insert(component->front());
  const bool catches = function.hasPersonalityFn();
  const auto usual = catches ? reachedWithoutUnwinding(function) : DenseSet<const BasicBlock *>();
  for (const BasicBlock &block : function)
    if (isa<UnreachableInst>(block.getTerminator()) || (catches && !usual.contains(&block)))
      found.insert(&block);
  return found;
}

} // namespace instr
