// LLVM makes selects only of a few instructions that cannot fault. Here an arm may also load and
// store: when it is not the one taken, those go to a scratch variable instead. So the program
// touches no memory that it did not touch before, and gains no race.
#include "predicate.h"

#include "probe.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace instr {
namespace {

// In simple instructions, over both arms and the selects. A miss costs about forty.
constexpr unsigned MaxCost = 12;
constexpr unsigned ScratchSize = 8;

bool isPlainAccess(const Instruction &instruction) {
  if (!isa<LoadInst, StoreInst>(instruction) || instruction.isVolatile() || instruction.isAtomic())
    return false;
  const Type *type = instruction.getAccessType();
  return getLoadStorePointerOperand(&instruction)->getType()->getPointerAddressSpace() == 0 &&
         (type->isIntOrPtrTy() || type->isFloatTy() || type->isDoubleTy()) &&
         type->getPrimitiveSizeInBits() <= 8 * ScratchSize;
}

unsigned costOf(const Instruction &instruction) {
  if (probeNumber(instruction) || isa<GetElementPtrInst, CastInst>(instruction))
    return 0;
  if (isPlainAccess(instruction))
    return 3;
  const bool slow = instruction.isIntDivRem() || isa<CallBase, PHINode>(instruction) ||
                    instruction.getType()->isFPOrFPVectorTy();
  return !slow && isSafeToSpeculativelyExecute(&instruction) ? 1 : MaxCost + 1;
}

bool isArm(const BasicBlock *block) {
  const auto *jump = dyn_cast<BranchInst>(block->getTerminator());
  return block->getSinglePredecessor() && !block->hasAddressTaken() && jump &&
         jump->isUnconditional();
}

Value *incoming(const PHINode &phi, const Diamond &diamond, const BranchInst &branch,
                unsigned way) {
  return phi.getIncomingValueForBlock(diamond.arms[way] ? diamond.arms[way] : branch.getParent());
}

// One for each access, so that no load waits for a store that does not concern it.
Value *scratchFor(Instruction &access) {
  IRBuilder<> builder(&access.getFunction()->getEntryBlock().front());
  AllocaInst *scratch = builder.CreateAlloca(builder.getInt64Ty());
  scratch->setAlignment(std::max(Align(ScratchSize), getLoadStoreAlignment(&access)));
  return scratch;
}

void predicate(BranchInst &branch) {
  const Diamond diamond = diamondOf(branch);
  BasicBlock *head = branch.getParent();
  IRBuilder<> builder(&branch);
  Value *condition = builder.CreateFreeze(branch.getCondition());
  const auto choose = [&](Value *whenTrue, Value *whenFalse) {
    return whenTrue == whenFalse
               ? whenTrue
               : builder.CreateSelect(condition, whenTrue, whenFalse, "", &branch);
  };

  for (const auto &[way, arm] : enumerate(diamond.arms)) {
    while (arm && &arm->front() != arm->getTerminator()) {
      Instruction &instruction = arm->front();
      if (isPlainAccess(instruction)) {
        Use &address = instruction.getOperandUse(isa<StoreInst>(instruction));
        Value *other = scratchFor(instruction);
        address = way == 0 ? choose(address, other) : choose(other, address);
      }
      instruction.dropUnknownNonDebugMetadata();
      instruction.dropDbgRecords();
      instruction.moveBefore(*head, branch.getIterator());
    }
  }
  for (PHINode &phi : diamond.join->phis()) {
    Value *value = choose(incoming(phi, diamond, branch, 0), incoming(phi, diamond, branch, 1));
    phi.removeIncomingValueIf(
        [&](unsigned i) {
          return phi.getIncomingBlock(i) == head ||
                 is_contained(diamond.arms, phi.getIncomingBlock(i));
        },
        /*DeletePHIIfEmpty=*/false);
    phi.addIncoming(value, head);
  }
  builder.CreateBr(diamond.join);
  branch.eraseFromParent();
  for (BasicBlock *arm : diamond.arms)
    if (arm)
      arm->eraseFromParent();
}

} // namespace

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

bool canPredicate(const BranchInst &branch) {
  const Diamond diamond = diamondOf(branch);
  if (!diamond.join || diamond.join == branch.getParent())
    return false;
  unsigned cost = 0;
  for (const BasicBlock *arm : diamond.arms)
    for (const Instruction *at = arm ? &arm->front() : nullptr;
         at && !at->isTerminator() && cost <= MaxCost; at = at->getNextNode())
      cost += costOf(*at);
  for (const PHINode &phi : diamond.join->phis())
    if (incoming(phi, diamond, branch, 0) != incoming(phi, diamond, branch, 1))
      cost += phi.getType()->isIntOrPtrTy() ? 1 : MaxCost + 1;
  return cost <= MaxCost;
}

// MemorySanitizer would report what is loaded from a scratch variable.
void predicateBranches(Function &function) {
  if (function.hasFnAttribute(Attribute::SanitizeMemory) || function.isPresplitCoroutine())
    return;
  SmallVector<BranchInst *> branches;
  for (BasicBlock &block : function)
    if (auto *branch = dyn_cast<BranchInst>(block.getTerminator());
        branch && branch->isConditional() && branch->hasMetadata(LLVMContext::MD_unpredictable))
      branches.push_back(branch);
  for (BranchInst *branch : branches)
    if (canPredicate(*branch))
      predicate(*branch);
}

} // namespace instr
