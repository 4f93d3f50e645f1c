// LLVM assumes that a program neither traps floating-point exceptions nor reads their flags, so its
// own predicates call every floating-point operation safe to speculate. Many programs do trap them
// without telling the compiler, and work. Our transformations must keep those programs working.
#ifndef INSTR_SUPPORT_FP_EXCEPTIONS_H
#define INSTR_SUPPORT_FP_EXCEPTIONS_H

#include <llvm/Analysis/LoopInfo.h>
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

// Whether the loop could raise more floating-point exceptions if it were vectorised. Vector code
// runs a guarded operation on every lane, and its comparisons raise an exception for a quiet NaN,
// which scalar ones do not.
bool mayRaiseMoreInVectors(const llvm::Loop &loop, const llvm::DominatorTree &tree);

// Whether `vectorised` does some floating-point operation on more values than `original` does. The
// extra lanes could raise exceptions.
bool computesMoreReals(const llvm::BasicBlock &vectorised, const llvm::BasicBlock &original);

} // namespace instr
#endif
