#include "sites/pointer_chase.h"

#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace instr {
namespace {

constexpr int64_t MaxCloseStep = 1024;
constexpr unsigned MaxKeptUses = 32;

} // namespace

// Clang emits a new GEP for each access to a member, such as an iterator's pointer.
bool isSamePlace(const Value *a, const Value *b) {
  const auto *first = dyn_cast<GetElementPtrInst>(a);
  const auto *second = dyn_cast<GetElementPtrInst>(b);
  return a == b || (first && second && first->isIdenticalTo(second));
}

bool isStoredIn(const Value &value, const Value *place) {
  return any_of(value.users(), [&](const User *user) {
    const auto *store = dyn_cast<StoreInst>(user);
    return store && store->getValueOperand() == &value &&
           isSamePlace(store->getPointerOperand(), place);
  });
}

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
