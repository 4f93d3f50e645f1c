// LLVM if-converts only a few instructions that cannot fault. Here an arm may also load, store and
// convert floating-point values. While an arm is idle, meaning that the branch would not have taken
// it, its accesses go to a scratch variable and its conversions get a zero. So the program touches
// no memory that it did not touch before, and gains no data race and no floating-point exception.
#include "predicate.h"

#include "fp_exceptions.h"
#include "probe.h"
#include "processor.h"
#include "unpredictable.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace instr {
namespace {

// The budget for both arms and the selects, in simple instructions. A misprediction costs about 40.
constexpr unsigned MaxCost = 12;
constexpr unsigned ScratchSize = 8;

// The x87 converts a value when it loads or stores it, which can raise an exception.
bool isMovedAsBits(const Type *type, const Function &function) {
  return type->isIntOrPtrTy() ||
         ((type->isFloatTy() || type->isDoubleTy()) && !isX86Without(function, "sse2"));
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

// Whether this is a floating-point conversion whose operand fits in an integer register, where
// zeroWhenIdle can replace it.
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
  const bool slow = instruction.isIntDivRem() || isa<CallBase, PHINode, LoadInst>(instruction) ||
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

// Given the value that an arm computes with, and one to use while the other arm is the one taken,
// emits the choice between them.
using IdleChoice = function_ref<Value *(Value *active, Value *idle)>;

// Each access gets a scratch variable of its own, so that no load waits for an unrelated store. The
// access becomes volatile, because SROA would otherwise restore the branch in an LTO link.
template <class Access> void redirectWhenIdle(Access &access, IdleChoice choose) {
  IRBuilder<> builder(&access.getFunction()->getEntryBlock().front());
  AllocaInst *scratch = builder.CreateAlloca(builder.getInt64Ty());
  scratch->setAlignment(Align(ScratchSize));
  access.setAlignment(std::min(access.getAlign(), Align(ScratchSize)));
  access.setOperand(Access::getPointerOperandIndex(), choose(access.getPointerOperand(), scratch));
  access.setVolatile(true);
}

// Converting zero raises no exception. The empty asm keeps LLVM from moving the conversion back
// above the select.
void zeroWhenIdle(Use &operand, IRBuilder<> &builder, IdleChoice choose) {
  Type *bits = builder.getIntNTy(operand->getType()->getScalarSizeInBits());
  CallInst *chosen = builder.CreateCall(
      InlineAsm::get(FunctionType::get(bits, bits, false), "", "=r,0", /*hasSideEffects=*/false),
      choose(builder.CreateBitCast(operand, bits), Constant::getNullValue(bits)));
  chosen->setDoesNotAccessMemory();
  chosen->setDoesNotThrow();
  chosen->addFnAttr(Attribute::WillReturn);
  operand = builder.CreateBitCast(chosen, operand->getType());
}

void predicate(BranchInst &branch) {
  const Diamond diamond = diamondOf(branch);
  BasicBlock *head = branch.getParent();
  IRBuilder<> builder(&branch);
  // The selects copy their metadata from the branch.
  branch.setMetadata(LLVMContext::MD_unpredictable, unpredictableMark(branch));
  Value *condition = builder.CreateFreeze(branch.getCondition());
  const auto choose = [&](Value *whenTrue, Value *whenFalse) {
    return whenTrue == whenFalse
               ? whenTrue
               : builder.CreateSelect(condition, whenTrue, whenFalse, "", &branch);
  };

  for (BasicBlock *arm : diamond.arms) {
    const auto unlessIdle = [&](Value *active, Value *idle) {
      return arm == diamond.arms[0] ? choose(active, idle) : choose(idle, active);
    };
    while (arm && &arm->front() != arm->getTerminator()) {
      Instruction &instruction = arm->front();
      if (auto *load = dyn_cast<LoadInst>(&instruction); load && isPlainAccess(*load))
        redirectWhenIdle(*load, unlessIdle);
      else if (auto *store = dyn_cast<StoreInst>(&instruction))
        redirectWhenIdle(*store, unlessIdle);
      else if (mayRaiseFpException(instruction))
        zeroWhenIdle(instruction.getOperandUse(0), builder, unlessIdle);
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
  if (function.hasFnAttribute(Attribute::SanitizeMemory) || function.isPresplitCoroutine() ||
      !hasConditionalMoves(function))
    return;
  SmallVector<BranchInst *> branches;
  for (BasicBlock &block : function)
    if (auto *branch = dyn_cast<BranchInst>(block.getTerminator());
        branch && branch->isConditional() && unpredictableMark(*branch))
      branches.push_back(branch);
  for (BranchInst *branch : branches)
    if (canPredicate(*branch))
      predicate(*branch);
}

} // namespace instr
