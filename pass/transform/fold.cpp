#include "transform/fold.h"

#include "support/fp_exceptions.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace instr {

Constant *foldWith(Value *value, function_ref<Value *(Value *)> substitute, unsigned depth) {
  value = substitute(value);
  auto *instruction = dyn_cast_or_null<Instruction>(value);
  if (!instruction)
    return dyn_cast_or_null<Constant>(value);
  if (depth == 0 || isa<PHINode, CallBase>(instruction) || mayRaiseFpException(*instruction))
    return nullptr;
  SmallVector<Constant *, 3> operands;
  for (Value *operand : instruction->operands())
    if (!operands.emplace_back(foldWith(operand, substitute, depth - 1)))
      return nullptr;
  return ConstantFoldInstOperands(instruction, operands, instruction->getDataLayout());
}

Constant *foldGiven(Value *value, const Value &input, Constant &given) {
  return foldWith(value, [&](Value *each) { return each == &input ? &given : each; });
}

} // namespace instr
