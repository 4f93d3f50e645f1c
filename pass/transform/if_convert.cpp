// LLVM if-converts only a few instructions that cannot fault. Here an arm may also load, store and
// convert floating-point values. While an arm is idle, meaning that the branch would not have taken
// it, its accesses go to a scratch variable and its conversions get a zero. So the program touches
// no memory that it did not touch before, and gains no data race and no floating-point exception.
#include "transform/if_convert.h"

#include "sites/diamond.h"
#include "support/fp_exceptions.h"
#include "support/target_features.h"
#include "transform/unpredictable.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace instr {
namespace {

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
  for (BasicBlock *arm : diamond.arms)
    if (arm)
      hoistArm(*arm, branch, condition);
  for (PHINode &phi : diamond.join->phis()) {
    Value *whenTrue = incoming(phi, diamond, branch, 0);
    Value *whenFalse = incoming(phi, diamond, branch, 1);
    Value *value = whenTrue == whenFalse
                       ? whenTrue
                       : builder.CreateSelect(condition, whenTrue, whenFalse, "", &branch);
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

// MemorySanitizer would report what is loaded from a scratch variable.
bool allowsPredication(const Function &function) {
  return !function.hasFnAttribute(Attribute::SanitizeMemory) && !function.isPresplitCoroutine() &&
         hasConditionalMoves(function);
}

void hoistArm(BasicBlock &arm, BranchInst &branch, Value *condition) {
  IRBuilder<> builder(&branch);
  const auto unlessIdle = [&](Value *active, Value *idle) {
    if (&arm != branch.getSuccessor(0))
      std::swap(active, idle);
    return builder.CreateSelect(condition, active, idle, "", &branch);
  };
  while (&arm.front() != arm.getTerminator()) {
    Instruction &instruction = arm.front();
    if (auto *load = dyn_cast<LoadInst>(&instruction); load && isPlainAccess(*load))
      redirectWhenIdle(*load, unlessIdle);
    else if (auto *store = dyn_cast<StoreInst>(&instruction))
      redirectWhenIdle(*store, unlessIdle);
    else if (mayRaiseFpException(instruction))
      zeroWhenIdle(instruction.getOperandUse(0), builder, unlessIdle);
    instruction.dropUnknownNonDebugMetadata();
    instruction.dropDbgRecords();
    instruction.moveBefore(*branch.getParent(), branch.getIterator());
  }
}

void predicateBranches(Function &function) {
  if (!allowsPredication(function))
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
