#include "specialise.h"

#include "feedback.h"
#include "weights.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace instr {
namespace {

constexpr unsigned MaxVersions = 3;
constexpr double MinShare = 0.4; // Of the executions that earlier versions leave.
constexpr uint64_t MaxInlineSize = 128;

// Makes `if (operand == value) copy; else original`, and weights it.
void addVersion(Use &operand, uint64_t value, uint64_t hits, uint64_t misses) {
  auto *original = cast<Instruction>(operand.getUser());
  IRBuilder<> builder(original);
  Constant *constant = ConstantInt::get(
      operand->getType(), APInt(64, value).trunc(operand->getType()->getIntegerBitWidth()));
  Instruction *special = nullptr;
  Instruction *general = nullptr;
  BasicBlock *head = original->getParent();
  SplitBlockAndInsertIfThenElse(builder.CreateICmpEQ(operand, constant), original, &special,
                                &general);
  setCounts(*head->getTerminator(), {hits, misses});

  BasicBlock *tail = original->getParent();
  Instruction *copy = original->clone();
  copy->setOperand(operand.getOperandNo(), constant);
  // SimplifyCFG would fold the two calls back into one.
  if (auto *call = dyn_cast<CallInst>(copy))
    call->addFnAttr(Attribute::NoMerge);
  copy->insertInto(special->getParent(), special->getIterator());
  original->moveBefore(*general->getParent(), general->getIterator());
  if (original->getType()->isVoidTy())
    return;
  builder.SetInsertPoint(tail, tail->begin());
  PHINode *result = builder.CreatePHI(original->getType(), 2);
  original->replaceAllUsesWith(result);
  result->addIncoming(copy, copy->getParent());
  result->addIncoming(original, original->getParent());
}

} // namespace

void specialise(const ValueSite &site, const fb_record &record) {
  const auto *user = cast<Instruction>(site.operand->getUser());
  const auto *call = dyn_cast<CallInst>(user);
  if (!call || call->isMustTailCall())
    return;
  uint64_t left = record.counts[0];
  for (const fb_entry &entry : entriesOf(record).take_front(MaxVersions)) {
    if (static_cast<double>(entry.count) < MinShare * static_cast<double>(left) ||
        static_cast<uint64_t>(entry.value) > MaxInlineSize)
      break;
    left -= std::min(left, entry.count);
    addVersion(*site.operand, entry.value, entry.count, left);
  }
}

} // namespace instr
