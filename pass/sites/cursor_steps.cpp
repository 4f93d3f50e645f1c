#include "sites/cursor_steps.h"

#include "sites/places.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace instr {
namespace {

// How many values to visit in search of the cursor, and how many uses a variable on the way may
// have.
constexpr size_t MaxSources = 32;

// Whether memory is read, or a function called, between the value in `cursor` and `step`.
bool isReadAtCursor(const Value &step, const Value *cursor) {
  // A value, and whether that happens between it and the step.
  SmallSetVector<PointerIntPair<const Value *, 1, bool>, MaxSources> sources;
  sources.insert({&step, false});
  for (size_t next = 0; next < std::min(sources.size(), MaxSources); next++) {
    const auto *instruction = dyn_cast<Instruction>(sources[next].getPointer());
    const bool isRead = sources[next].getInt();
    // Code that adds the outcome of a comparison was written to do without a branch.
    if (!instruction || isa<CmpInst, IntrinsicInst>(instruction) ||
        instruction->getNumOperands() > MaxSources)
      continue;
    const Value *place = isa<LoadInst>(instruction) ? instruction->getOperand(0) : nullptr;
    if (place && isSamePlace(place, cursor)) {
      if (isRead)
        return true;
    } else if (!isa_and_nonnull<AllocaInst>(place)) {
      for (const Value *operand : instruction->operand_values())
        sources.insert({operand, isRead || place || isa<CallBase>(instruction)});
    } else if (!place->hasNUsesOrMore(MaxSources)) {
      for (const User *user : place->users())
        if (const auto *store = dyn_cast<StoreInst>(user))
          sources.insert({store->getValueOperand(), isRead});
    }
  }
  return false;
}

} // namespace

bool advancesCursor(const Instruction &instruction) {
  if ((instruction.getOpcode() != Instruction::Add && !isa<GetElementPtrInst>(instruction)) ||
      instruction.getNumOperands() != 2)
    return false;
  const auto *before = dyn_cast<LoadInst>(instruction.getOperand(0));
  const Value *step = instruction.getOperand(1);
  return before && before->isSimple() && step->getType()->isIntegerTy() &&
         step->getType()->getIntegerBitWidth() <= 64 &&
         isStoredIn(instruction, before->getPointerOperand()) &&
         isReadAtCursor(*step, before->getPointerOperand());
}

} // namespace instr
