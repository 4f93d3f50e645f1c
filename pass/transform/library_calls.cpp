#include "transform/library_calls.h"

#include "match/match.h"
#include "sites/first_bytes.h"
#include "support/remark.h"
#include "support/sanitizers.h"
#include "transform/shortcut.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace instr {
namespace {

constexpr unsigned MaxSizes = 3;
// This is a share of the calls that the tests for other sizes leave.
constexpr double MinSizeShare = 0.4;
constexpr uint64_t MaxInlineSize = 128;
// The test costs a tenth of the call, and the code after the call mostly asks the same question.
constexpr double MinEarlyShare = 0.3;
// A call attribute. Its value is the number of calls that ended early, a slash, and the total.
constexpr StringLiteral EndsEarly = "instr-ends-early";

// Whether `use` gives the same for all negative values, and for all positive ones.
bool testsSign(const User &use) {
  const auto *bound =
      use.getNumOperands() == 2 ? dyn_cast<ConstantInt>(use.getOperand(1)) : nullptr;
  if (!bound)
    return false;
  if (isa<LShrOperator, AShrOperator>(use))
    return bound->equalsInt(bound->getBitWidth() - 1);
  const auto *comparison = dyn_cast<ICmpInst>(&use);
  if (!comparison)
    return false;
  const ConstantRange region =
      ConstantRange::makeExactICmpRegion(comparison->getPredicate(), bound->getValue());
  const unsigned bits = bound->getBitWidth();
  const auto isDecided = [&](const ConstantRange &values) {
    return region.contains(values) || region.inverse().contains(values);
  };
  return isDecided({APInt::getSignedMinValue(bits), APInt::getZero(bits)}) &&
         isDecided({APInt(bits, 1), APInt::getSignedMinValue(bits)});
}

bool isComparison(const CallInst &call) {
  return !isa<MemIntrinsic>(call) && call.getType()->isIntegerTy();
}

void compareFirstBytes(CallInst &call, uint64_t early, uint64_t total) {
  remark(call, "strings", "the first bytes differed in {0:P0} of about {1} comparisons",
         share(early, total), total);
  IRBuilder<> before(&call);
  Value *difference = firstByteDifference(before, call);
  addShortcut(call, before.CreateIsNotNull(difference), early, total,
              [&](IRBuilder<> &) { return difference; });
}

} // namespace

bool usesOnlySign(const CallBase &call) {
  SmallSetVector<const Value *, 8> copies;
  copies.insert(&call);
  for (size_t i = 0; i < copies.size(); i++)
    for (const User *user : copies[i]->users()) {
      const auto *store = dyn_cast<StoreInst>(user);
      const auto *variable = store ? dyn_cast<AllocaInst>(store->getPointerOperand()) : nullptr;
      if (variable && isAllocaPromotable(variable)) {
        for (const User *access : variable->users())
          if (isa<LoadInst>(access))
            copies.insert(access);
      } else if (isa<PHINode, SelectInst, SExtInst, FreezeInst>(user)) {
        copies.insert(user);
      } else if (!testsSign(*user)) {
        return false;
      }
    }
  return true;
}

void specialiseSize(const ValueSite &site, const fb_record &record) {
  const auto *call = dyn_cast<CallInst>(site.operand->getUser());
  if (!call || call->isMustTailCall() || call->isVolatile() || checksAccesses(*call->getFunction()))
    return;
  // LLVM expands a call only if it is of the library's function, or of its fortified wrapper.
  const Function *callee = call->getCalledFunction();
  if (!callee->getName().ends_with(".inline") && (call->isNoBuiltin() || !callee->isDeclaration()))
    return;
  if (isComparison(*call) && !usesOnlySign(*call))
    return;
  uint64_t left = record.counts[0];
  for (const fb_entry &entry : entriesOf(record).take_front(MaxSizes)) {
    if (share(entry.count, left) < MinSizeShare ||
        static_cast<uint64_t>(entry.value) > MaxInlineSize)
      break;
    remark(*call, "sizes", "the size was {0} in {1:P0} of {2} calls", entry.value,
           share(entry.count, record.counts[0]), record.counts[0]);
    addConstantShortcut(*site.operand, entry, left);
    left -= std::min(left, entry.count);
  }
}

void specialiseComparison(CallInst &call, const fb_record &record) {
  const uint64_t early = timesTrue(record);
  if (share(early, record.counts[0]) < MinEarlyShare || checksAccesses(*call.getFunction()))
    return;
  if (usesOnlySign(call))
    compareFirstBytes(call, early, record.counts[0]);
  else
    call.addFnAttr(Attribute::get(call.getContext(), EndsEarly,
                                  (Twine(early) + "/" + Twine(record.counts[0])).str()));
}

void specialiseMarkedComparisons(Function &function) {
  SmallVector<CallInst *> marked;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallInst>(&instruction);
        call && call->hasFnAttr(EndsEarly) && usesOnlySign(*call))
      marked.push_back(call);
  for (CallInst *call : marked) {
    const auto [part, whole] = call->getFnAttr(EndsEarly).getValueAsString().split('/');
    uint64_t early = 0;
    uint64_t total = 0;
    call->setAttributes(call->getAttributes().removeFnAttribute(call->getContext(), EndsEarly));
    if (to_integer(part, early) && to_integer(whole, total))
      compareFirstBytes(*call, early, total);
  }
}

} // namespace instr
