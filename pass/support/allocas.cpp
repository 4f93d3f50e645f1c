#include "support/allocas.h"

#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace instr {

Instruction *hoistFixedAllocas(Function &function) {
  BasicBlock &entry = function.getEntryBlock();
  Instruction *start = &*entry.getFirstNonPHIOrDbgOrAlloca();
  for (Instruction &instruction :
       make_early_inc_range(make_range(start->getIterator(), entry.end())))
    if (auto *variable = dyn_cast<AllocaInst>(&instruction); variable && variable->isStaticAlloca())
      variable->moveBefore(entry, start->getIterator());
  return start;
}

} // namespace instr
