#include "support/edge_insertion.h"

#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace instr {

Instruction *positionOnEdge(Instruction &terminator, unsigned successor) {
  if (isa<BranchInst>(terminator) && terminator.getNumSuccessors() == 1)
    return &terminator;
  BasicBlock *to = terminator.getSuccessor(successor);
  if (to->getSinglePredecessor())
    return &*to->getFirstInsertionPt();

  // SplitEdge names an edge by its two ends, which does not tell a switch's cases apart.
  BasicBlock *from = terminator.getParent();
  IRBuilder<> builder(BasicBlock::Create(to->getContext(), "", to->getParent(), to));
  builder.SetCurrentDebugLocation(terminator.getDebugLoc());
  Instruction *jump = builder.CreateBr(to);
  terminator.setSuccessor(successor, jump->getParent());
  for (PHINode &phi : to->phis())
    phi.setIncomingBlock(phi.getBasicBlockIndex(from), jump->getParent());
  // Loop hints belong on the branch to the header. `terminator` may have other edges to the header,
  // so it keeps its hints too.
  jump->copyMetadata(terminator, LLVMContext::MD_loop);
  return jump;
}

} // namespace instr
