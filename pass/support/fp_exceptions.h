// LLVM assumes that a program neither traps floating-point exceptions nor reads their flags, so its
// own predicates call every floating-point operation safe to speculate. Many programs do trap them
// without telling the compiler, and work. Our transformations must keep those programs working.
#ifndef INSTR_SUPPORT_FP_EXCEPTIONS_H
#define INSTR_SUPPORT_FP_EXCEPTIONS_H

#include <llvm/IR/IntrinsicInst.h>

namespace instr {

// Whether `instruction` computes with floating-point values, as opposed to moving their bits. Calls
// of functions are not looked into.
inline bool mayRaiseFpException(const llvm::Instruction &instruction) {
  using namespace llvm;
  if (!isa<BinaryOperator, CastInst, FCmpInst, IntrinsicInst>(instruction) ||
      isa<BitCastInst>(instruction))
    return false;
  const auto isReal = [](const Value *value) { return value->getType()->isFPOrFPVectorTy(); };
  return isReal(&instruction) || any_of(instruction.operand_values(), isReal);
}

} // namespace instr
#endif
