#include "support/fp_exceptions.h"

#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace instr {

bool mayRaiseMoreInVectors(const Loop &loop, const DominatorTree &tree) {
  return loop.isInnermost() && any_of(loop.blocks(), [&](const BasicBlock *block) {
           const bool guarded = !loop.getLoopLatch() || !tree.dominates(block, loop.getLoopLatch());
           return guarded ? any_of(*block, mayRaiseFpException) : any_of(*block, IsaPred<FCmpInst>);
         });
}

} // namespace instr
