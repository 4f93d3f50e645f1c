#include "support/fp_exceptions.h"

#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace instr {
namespace {

// The back end pads a vector to a whole register of 128 bits or more.
int64_t lanesComputed(const Instruction &instruction) {
  const Type *type = instruction.getOperand(0)->getType();
  const auto *vector =
      dyn_cast<FixedVectorType>(type->isFPOrFPVectorTy() ? type : instruction.getType());
  if (!vector)
    return 1;
  return static_cast<int64_t>(std::max<uint64_t>(PowerOf2Ceil(vector->getNumElements()),
                                                 128 / vector->getScalarSizeInBits()));
}

} // namespace

bool mayRaiseMoreInVectors(const Loop &loop, const DominatorTree &tree) {
  return loop.isInnermost() && any_of(loop.blocks(), [&](const BasicBlock *block) {
           const bool guarded = !loop.getLoopLatch() || !tree.dominates(block, loop.getLoopLatch());
           return guarded ? any_of(*block, mayRaiseFpException) : any_of(*block, IsaPred<FCmpInst>);
         });
}

bool computesMoreReals(const BasicBlock &vectorised, const BasicBlock &original) {
  DenseMap<std::pair<unsigned, Intrinsic::ID>, int64_t> excess;
  for (const auto &[block, sign] : {std::pair(&vectorised, 1), std::pair(&original, -1)})
    for (const Instruction &each : *block)
      if (const auto *call = dyn_cast<IntrinsicInst>(&each); mayRaiseFpException(each))
        excess[{each.getOpcode(), call ? call->getIntrinsicID() : 0}] += sign * lanesComputed(each);
  return any_of(make_second_range(excess), [](int64_t lanes) { return lanes > 0; });
}

} // namespace instr
