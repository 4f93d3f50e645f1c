#include "specialise.h"

#include "contexts.h"
#include "first_bytes.h"
#include "forward.h"
#include "remark.h"
#include "weights.h"
#include "whole_operands.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace instr {
namespace {

// Shares are of the executions that earlier tests leave.
constexpr unsigned MaxSizes = 3;
constexpr double MinSizeShare = 0.4;
constexpr uint64_t MaxInlineSize = 128;
constexpr unsigned MaxDivisors = 2;
// A mispredicted test costs about as much as a division.
constexpr double MinDivisorShare = 0.8;
// The test costs a tenth of the call, and what follows the call mostly asks the same.
constexpr double MinEarlyShare = 0.3;
constexpr double MinWholeShare = 0.5;
constexpr double MinFactorShare = 0.9;
constexpr double MinArgumentShare = 0.9;
constexpr uint64_t MinArgumentCalls = 100; // Fewer show the input rather than the program.
constexpr unsigned MaxClonedSize = 1500;   // In instructions as Clang emits them.

using Shortcut = function_ref<Value *(IRBuilder<> &)>;

// Makes `test ? shortcut : original`.
void addShortcut(Instruction &original, Value *test, uint64_t hits, uint64_t total,
                 Shortcut shortcut) {
  Instruction *special = nullptr;
  Instruction *general = nullptr;
  BasicBlock *head = original.getParent();
  SplitBlockAndInsertIfThenElse(test, &original, &special, &general);
  // Never 0: another input must not find the general case compiled as dead code.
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

Constant *constantOf(Type *type, int64_t bits) {
  if (type->isIntegerTy())
    return ConstantInt::get(type, APInt(64, bits).trunc(type->getIntegerBitWidth()));
  return ConstantFP::get(type, bit_cast<double>(bits));
}

// Compares bits, which tells 0.0 from -0.0. A value that was never set must not make it undefined.
Value *isSame(IRBuilder<> &builder, Value *value, Constant *constant) {
  Type *bits = builder.getIntNTy(value->getType()->getPrimitiveSizeInBits());
  if (!isGuaranteedNotToBeUndefOrPoison(value))
    value = builder.CreateFreeze(value);
  return builder.CreateICmpEQ(builder.CreateBitCast(value, bits),
                              builder.CreateBitCast(constant, bits));
}

void addConstant(Use &operand, const fb_entry &entry, uint64_t total) {
  auto *original = cast<Instruction>(operand.getUser());
  Constant *constant = constantOf(operand->getType(), entry.value);
  IRBuilder<> before(original);
  addShortcut(*original, isSame(before, operand, constant), entry.count, total,
              [&](IRBuilder<> &builder) {
                Instruction *copy = builder.Insert(original->clone());
                copy->setOperand(operand.getOperandNo(), constant);
                // SimplifyCFG would fold the two calls back into one.
                if (auto *call = dyn_cast<CallInst>(copy))
                  call->addFnAttr(Attribute::NoMerge);
                return copy;
              });
}

void addPowersOfTwo(const ValueSite &site, uint64_t hits, uint64_t total) {
  auto *division = cast<Instruction>(site.operand->getUser());
  Value *dividend = division->getOperand(0);
  Value *divisor = *site.operand;
  IRBuilder<> before(division);
  Value *mask = before.CreateSub(divisor, ConstantInt::get(divisor->getType(), 1));
  // True of one bit alone, and not of 0, which must still trap.
  Value *test = before.CreateICmpUGT(before.CreateXor(divisor, mask), mask);
  if (!site.isUnsigned)
    test = before.CreateAnd(
        test, before.CreateIsNotNeg(before.CreateOr(before.CreateFreeze(dividend), divisor)));
  addShortcut(*division, test, hits, total, [&](IRBuilder<> &builder) {
    if (is_contained({Instruction::URem, Instruction::SRem}, division->getOpcode()))
      return builder.CreateAnd(dividend, mask);
    return builder.CreateLShr(
        dividend, builder.CreateBinaryIntrinsic(Intrinsic::cttz, divisor, builder.getFalse()));
  });
}

uint64_t timesTrue(const fb_record &record) {
  const auto *found =
      find_if(entriesOf(record), [](const fb_entry &entry) { return entry.value == 1; });
  return found == entriesOf(record).end() ? 0 : found->count;
}

} // namespace

void specialiseSize(const ValueSite &site, const fb_record &record) {
  const auto *call = dyn_cast<CallInst>(site.operand->getUser());
  if (!call || call->isMustTailCall())
    return;
  uint64_t left = record.counts[0];
  for (const fb_entry &entry : entriesOf(record).take_front(MaxSizes)) {
    if (share(entry.count, left) < MinSizeShare ||
        static_cast<uint64_t>(entry.value) > MaxInlineSize)
      break;
    remark(*call, "sizes", "the size was {0} in {1:P0} of {2} calls", entry.value,
           share(entry.count, record.counts[0]), record.counts[0]);
    addConstant(*site.operand, entry, left);
    left -= std::min(left, entry.count);
  }
}

void specialiseDivisor(const ValueSite &site, const fb_record &record) {
  const auto *division = cast<Instruction>(site.operand->getUser());
  const uint64_t total = record.counts[0];
  const ArrayRef<fb_entry> entries = entriesOf(record);
  uint64_t powers = 0;
  unsigned distinctPowers = 0;
  for (const fb_entry &entry : entries)
    if (entry.value > 0 && isPowerOf2_64(entry.value)) {
      powers += entry.count;
      distinctPowers++;
    }
  // A table whose size is a power of two here has another such size on another input.
  if (share(powers, total) >= MinDivisorShare && (distinctPowers > 1 || entries[0].value > 64)) {
    remark(*division, "divisors", "the divisor was a power of two in {0:P0} of {1} divisions",
           share(powers, total), total);
    addPowersOfTwo(site, powers, total);
    return;
  }

  uint64_t covered = 0;
  for (size_t count = 1; count <= std::min<size_t>(MaxDivisors, entries.size()); count++) {
    if (constantOf(site.operand->get()->getType(), entries[count - 1].value)->isNullValue())
      return;
    covered += entries[count - 1].count;
    if (share(covered, total) < MinDivisorShare)
      continue;
    uint64_t left = total;
    for (const fb_entry &entry : entries.take_front(count)) {
      remark(*division, "divisors", "the divisor was {0} in {1:P0} of {2} divisions", entry.value,
             share(entry.count, total), total);
      addConstant(*site.operand, entry, left);
      left -= std::min(left, entry.count);
    }
    return;
  }
}

// glibc returns that same difference, should a program look at more than its sign.
void specialiseComparison(CallInst &call, const fb_record &record) {
  const uint64_t early = timesTrue(record);
  if (share(early, record.counts[0]) < MinEarlyShare)
    return;
  remark(call, "strings", "the first bytes differed in {0:P0} of about {1} comparisons",
         share(early, record.counts[0]), record.counts[0]);
  IRBuilder<> before(&call);
  Value *difference = firstByteDifference(before, call);
  addShortcut(call, before.CreateIsNotNull(difference), early, record.counts[0],
              [&](IRBuilder<> &) { return difference; });
}

// A remainder is exact, so both ways give the same bits.
void specialiseRemainder(Instruction &remainder, const fb_record &record) {
  const uint64_t whole = timesTrue(record);
  if (share(whole, record.counts[0]) < MinWholeShare)
    return;
  remark(remainder, "divisors", "both operands were whole in {0:P0} of about {1} remainders",
         share(whole, record.counts[0]), record.counts[0]);
  IRBuilder<> before(&remainder);
  const WholeOperands operands(before, remainder);
  addShortcut(remainder, operands.exact, whole, record.counts[0], [&](IRBuilder<> &builder) {
    return builder.CreateSIToFP(builder.CreateURem(operands.dividend, operands.divisor),
                                remainder.getType());
  });
}

// LLVM folds what the constant allows: x * 1.0 and x / 4.0 always, x * 0.0 under the user's flags.
void specialiseFactor(Use &operand, const fb_record &record) {
  const auto *operation = cast<Instruction>(operand.getUser());
  const fb_entry &top = record.entries[0];
  const APFloat value(bit_cast<double>(top.value));
  const bool folds = operation->getOpcode() == Instruction::FDiv
                         ? value.getExactInverse(nullptr)
                         : value.isExactlyValue(1.0) || (value.isZero() && operation->hasNoNaNs() &&
                                                         operation->hasNoSignedZeros());
  if (!folds || share(top.count, record.counts[0]) < MinFactorShare)
    return;
  remark(*operation, "factors", "an operand was {0} in {1:P0} of about {2} operations",
         value.convertToDouble(), share(top.count, record.counts[0]), record.counts[0]);
  addConstant(operand, top, record.counts[0]);
}

bool isDominated(const fb_record &record) {
  return record.counts[0] >= MinArgumentCalls &&
         share(record.entries[0].count, record.counts[0]) >= MinArgumentShare;
}

// LLVM folds what the constant allows: x * 1.0 always, x * 0.0 only under the user's flags.
void specialiseArgument(Argument &argument, const fb_record &record) {
  Function &function = *argument.getParent();
  const fb_entry &top = record.entries[0];
  const double part = share(top.count, record.counts[0]);
  Constant *constant = constantOf(argument.getType(), top.value);
  const auto *real = dyn_cast<ConstantFP>(constant);
  if (!function.getEntryCount() || function.getInstructionCount() > MaxClonedSize ||
      !canForward(function) || (real && !real->isZero() && !real->isExactlyValue(1.0)))
    return;

  ValueToValueMapTy map;
  Function *clone = cloneLocally(function, map, ".constant");
  clone->getArg(argument.getArgNo())->replaceAllUsesWith(constant);
  const uint64_t calls = function.getEntryCount()->getCount();
  clone->setEntryCount(static_cast<uint64_t>(part * static_cast<double>(calls)));

  const CallInst *call = forwardIf(
      function, *clone, [&](IRBuilder<> &builder) { return isSame(builder, &argument, constant); });
  remark(*call, "arguments", "argument {0} was {1} in {2:P0} of {3} calls", argument.getArgNo() + 1,
         real ? static_cast<int64_t>(!real->isZero()) : top.value, part, calls);
}

} // namespace instr
