#include "transform/shortcut.h"

#include "annotate/weights.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace instr {

constexpr size_t MaxShortcuts = 256;

std::vector<const fb_record *> keepHottest(ArrayRef<const fb_record *> records) {
  SmallVector<size_t> order = to_vector(seq(records.size()));
  const auto countOf = [&](size_t id) { return records[id] ? records[id]->counts[0] : 0; };
  sort(order,
       [&](size_t a, size_t b) { return std::pair(countOf(a), b) > std::pair(countOf(b), a); });
  std::vector<const fb_record *> kept(records.size());
  for (const size_t id : ArrayRef(order).take_front(MaxShortcuts))
    kept[id] = records[id];
  return kept;
}

void addShortcut(Instruction &original, Value *test, uint64_t hits, uint64_t total,
                 function_ref<Value *(IRBuilder<> &)> shortcut) {
  Instruction *special = nullptr;
  Instruction *general = nullptr;
  BasicBlock *head = original.getParent();
  SplitBlockAndInsertIfThenElse(test, &original, &special, &general);
  // The general case never gets the weight 0, or another input would find it compiled as dead code.
  setCounts(*head->getTerminator(), {hits, std::max<uint64_t>(total - std::min(total, hits), 1)});

  BasicBlock *tail = original.getParent();
  original.moveBefore(*general->getParent(), general->getIterator());
  IRBuilder<> builder(special);
  Value *value = shortcut(builder);
  if (original.getType()->isVoidTy())
    return;
  builder.SetInsertPoint(tail, tail->begin());
  PHINode *result = builder.CreatePHI(original.getType(), 2);
  original.replaceAllUsesWith(result);
  result->addIncoming(value, special->getParent());
  result->addIncoming(&original, general->getParent());
}

void addConstantShortcut(Use &operand, const fb_entry &entry, uint64_t total) {
  auto *original = cast<Instruction>(operand.getUser());
  Constant *constant = constantOf(operand->getType(), entry.value);
  IRBuilder<> before(original);
  addShortcut(*original, isSame(before, operand, constant), entry.count, total,
              [&](IRBuilder<> &builder) {
                Instruction *copy = builder.Insert(original->clone());
                copy->setOperand(operand.getOperandNo(), constant);
                if (auto *call = dyn_cast<CallInst>(copy))
                  call->addFnAttr(Attribute::NoMerge);
                return copy;
              });
  // SimplifyCFG would sink the two instructions into one, which undoes the shortcut. A call has an
  // attribute against that. Anything else needs a last instruction that the other arm lacks.
  if (!isa<CallInst>(original))
    IRBuilder<>(original->getNextNode())
        .CreateIntrinsic(Intrinsic::sideeffect, ArrayRef<Type *>(), {});
}

Constant *constantOf(Type *type, int64_t recorded) {
  if (type->isIntegerTy())
    return ConstantInt::get(type, APInt(64, recorded).trunc(type->getIntegerBitWidth()));
  return ConstantFP::get(type, bit_cast<double>(recorded));
}

Value *isSame(IRBuilder<> &builder, Value *value, Constant *constant) {
  Type *bits = builder.getIntNTy(value->getType()->getPrimitiveSizeInBits());
  // A branch on a value that was never set would be undefined.
  if (!isGuaranteedNotToBeUndefOrPoison(value))
    value = builder.CreateFreeze(value);
  return builder.CreateICmpEQ(builder.CreateBitCast(value, bits),
                              builder.CreateBitCast(constant, bits));
}

uint64_t timesTrue(const fb_record &record) {
  const auto *found =
      find_if(entriesOf(record), [](const fb_entry &entry) { return entry.value == 1; });
  return found == entriesOf(record).end() ? 0 : found->count;
}

} // namespace instr
