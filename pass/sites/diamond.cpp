#include "sites/diamond.h"

#include "support/fp_exceptions.h"
#include "support/probe.h"
#include "support/target_features.h"

#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace instr {
namespace {

// The budget for both arms and the selects, in simple instructions. A misprediction costs about 40.
constexpr unsigned MaxCost = 12;

// The x87 converts a value when it loads or stores it, which can raise an exception.
bool isMovedAsBits(const Type *type, const Function &function) {
  return type->isIntOrPtrTy() ||
         ((type->isFloatTy() || type->isDoubleTy()) && !isX86Without(function, "sse2"));
}

// Whether this is a floating-point conversion whose operand fits in an integer register, where
// if-conversion can replace it by zero.
bool isSimpleConversion(const Instruction &instruction) {
  const auto *conversion = dyn_cast<CastInst>(&instruction);
  const auto isSimple = [&](const Type *type) {
    return isMovedAsBits(type, *instruction.getFunction()) &&
           instruction.getDataLayout().isLegalInteger(type->getScalarSizeInBits());
  };
  return conversion && isSimple(conversion->getSrcTy()) && isSimple(conversion->getDestTy());
}

unsigned costOf(const Instruction &instruction) {
  if (probeNumber(instruction))
    return 0;
  if (isPlainAccess(instruction))
    return 3;
  if (mayRaiseFpException(instruction))
    return isSimpleConversion(instruction) ? 2 : MaxCost + 1;
  if (isa<BitCastInst>(instruction) && isX86Without(*instruction.getFunction(), "sse2"))
    return MaxCost + 1;
  if (isa<GetElementPtrInst, CastInst>(instruction))
    return 0;
  return isCheapToSpeculate(instruction) ? 1 : MaxCost + 1;
}

// Stops counting beyond the budget.
unsigned costOf(const BasicBlock &arm) {
  unsigned cost = 0;
  for (const Instruction *at = &arm.front(); !at->isTerminator() && cost <= MaxCost;
       at = at->getNextNode())
    cost += costOf(*at);
  return cost;
}

bool isArm(const BasicBlock *block) {
  const auto *jump = dyn_cast<BranchInst>(block->getTerminator());
  return block->getSinglePredecessor() && !block->hasAddressTaken() && jump &&
         jump->isUnconditional();
}

} // namespace

bool isCheapToSpeculate(const Instruction &instruction) {
  const bool slow = instruction.isIntDivRem() || isa<CallBase, PHINode, LoadInst>(instruction) ||
                    instruction.getType()->isFPOrFPVectorTy();
  return !slow && !mayRaiseFpException(instruction) && isSafeToSpeculativelyExecute(&instruction);
}

bool isPlainAccess(const Instruction &instruction) {
  if (!isa<LoadInst, StoreInst>(instruction) || instruction.isVolatile() || instruction.isAtomic())
    return false;
  const DataLayout &layout = instruction.getDataLayout();
  const Value *address = getLoadStorePointerOperand(&instruction);
  Type *type = instruction.getAccessType();
  return address->getType()->getPointerAddressSpace() == layout.getAllocaAddrSpace() &&
         !address->isSwiftError() && isMovedAsBits(type, *instruction.getFunction()) &&
         layout.getTypeStoreSize(type) <= ScratchSize;
}

Value *incoming(const PHINode &phi, const Diamond &diamond, const BranchInst &branch,
                unsigned way) {
  return phi.getIncomingValueForBlock(diamond.arms[way] ? diamond.arms[way] : branch.getParent());
}

Diamond diamondOf(const BranchInst &branch) {
  const auto past = [](BasicBlock *block) {
    return isArm(block) ? block->getSingleSuccessor() : nullptr;
  };
  BasicBlock *first = branch.getSuccessor(0);
  BasicBlock *second = branch.getSuccessor(1);
  if (past(first) && past(first) == past(second))
    return {past(first), {first, second}};
  if (past(first) == second)
    return {second, {first, nullptr}};
  if (past(second) == first)
    return {first, {nullptr, second}};
  return {};
}

bool canPredicateArm(const BasicBlock &arm) {
  return costOf(arm) <= MaxCost;
}

bool canPredicate(const BranchInst &branch) {
  const Diamond diamond = diamondOf(branch);
  if (!diamond.join || diamond.join == branch.getParent())
    return false;
  unsigned cost = 0;
  for (const BasicBlock *arm : diamond.arms)
    cost += arm ? costOf(*arm) : 0;
  for (const PHINode &phi : diamond.join->phis())
    if (incoming(phi, diamond, branch, 0) != incoming(phi, diamond, branch, 1))
      cost += phi.getType()->isIntOrPtrTy() ? 1 : MaxCost + 1;
  return cost <= MaxCost;
}

} // namespace instr
