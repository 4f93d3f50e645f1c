#include "sites/pointer_chase.h"

#include "sites/places.h"

using namespace llvm;

namespace instr {
namespace {

constexpr int64_t MaxCloseStep = 1024;
constexpr unsigned MaxKeptUses = 32;

} // namespace

bool followsLink(const LoadInst &load) {
  const auto *node = dyn_cast<LoadInst>(load.getPointerOperand()->stripInBoundsConstantOffsets());
  if (!node || !load.isSimple() || load.getType() != PointerType::getUnqual(load.getContext()) ||
      load.getPointerAddressSpace() != 0)
    return false;
  if (isStoredIn(load, node->getPointerOperand()))
    return true;
  // As in `next = x->next; free(x); x = next`.
  const auto *kept = load.hasOneUse() ? dyn_cast<StoreInst>(load.user_back()) : nullptr;
  return kept && isa<AllocaInst>(kept->getPointerOperand()) &&
         !kept->getPointerOperand()->hasNUsesOrMore(MaxKeptUses) &&
         any_of(kept->getPointerOperand()->users(), [&](const User *user) {
           return isa<LoadInst>(user) && isStoredIn(*user, node->getPointerOperand());
         });
}

Value *directionOf(IRBuilder<> &builder, LoadInst &link) {
  builder.SetInsertPoint(link.getNextNode());
  Value *step = builder.CreatePtrDiff(builder.getInt8Ty(), &link, link.getPointerOperand());
  const auto constant = [&](int64_t value) {
    return ConstantInt::getSigned(step->getType(), value);
  };
  Value *isClose = builder.CreateICmpULE(builder.CreateAdd(step, constant(MaxCloseStep)),
                                         constant(2 * MaxCloseStep));
  Value *sign = builder.CreateAShr(step, step->getType()->getIntegerBitWidth() - 1);
  return builder.CreateSelect(isClose, builder.CreateOr(sign, 1), constant(0));
}

} // namespace instr
