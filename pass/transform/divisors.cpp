#include "transform/divisors.h"

#include "match/match.h"
#include "sites/whole_operands.h"
#include "support/remark.h"
#include "transform/reciprocal.h"
#include "transform/shortcut.h"

using namespace llvm;

namespace instr {
namespace {

constexpr unsigned MaxDivisors = 2;
// A mispredicted test costs about as much as a division.
constexpr double MinDivisorShare = 0.8;
constexpr double MinWholeShare = 0.5;

bool tryPowersOfTwo(const ValueSite &site, const fb_record &record) {
  uint64_t hits = 0;
  unsigned distinct = 0;
  for (const fb_entry &entry : entriesOf(record))
    if (entry.value > 0 && isPowerOf2_64(entry.value)) {
      hits += entry.count;
      distinct++;
    }
  // A table whose size is a power of two in training has another such size on another input.
  const uint64_t total = record.counts[0];
  if (share(hits, total) < MinDivisorShare || (distinct == 1 && record.entries[0].value <= 64))
    return false;

  auto *division = cast<Instruction>(site.operand->getUser());
  remark(*division, "divisors", "the divisor was a power of two in {0:P0} of {1} divisions",
         share(hits, total), total);
  Value *dividend = division->getOperand(0);
  Value *divisor = *site.operand;
  IRBuilder<> before(division);
  Value *mask = before.CreateSub(divisor, ConstantInt::get(divisor->getType(), 1));
  // This holds if exactly one bit is set. It is false for 0, which must still trap.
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
  return true;
}

bool tryConstants(const ValueSite &site, const fb_record &record,
                  const ProgramConstants &constants) {
  const uint64_t total = record.counts[0];
  const ArrayRef<fb_entry> entries = entriesOf(record).take_front(MaxDivisors);
  uint64_t covered = 0;
  size_t count = 0;
  while (share(covered, total) < MinDivisorShare) {
    if (count == entries.size() || !constants.isPublic(entries[count].value, /*isReal=*/false))
      return false;
    // A division by 0 must still trap, and so must that of the least integer by -1.
    const Constant *divisor = constantOf(site.operand->get()->getType(), entries[count].value);
    if (divisor->isNullValue() || divisor->isAllOnesValue())
      return false;
    covered += entries[count++].count;
  }
  uint64_t left = total;
  for (const fb_entry &entry : entries.take_front(count)) {
    remark(*cast<Instruction>(site.operand->getUser()), "divisors",
           "the divisor was {0} in {1:P0} of {2} divisions", entry.value, share(entry.count, total),
           total);
    addConstantShortcut(*site.operand, entry, left);
    left -= std::min(left, entry.count);
  }
  return true;
}

// The share of the divisions whose divisor was not a new one. The values that were recorded show
// this by the most frequent one, and the others by how often they repeated.
double steadiness(const fb_record &values, const fb_record *repeats) {
  const uint64_t total = values.counts[0];
  double recorded = 0;
  for (const fb_entry &entry : entriesOf(values))
    recorded += share(entry.count, total);
  return std::max(values.entry_count ? share(values.entries[0].count, total) : 0,
                  repeats ? (1 - recorded) * share(timesTrue(*repeats), repeats->counts[0]) : 0);
}

} // namespace

void specialiseDivisor(const ValueSite &site, const fb_record &values, const fb_record *repeats,
                       const ProgramConstants &constants) {
  if (tryPowersOfTwo(site, values) || tryConstants(site, values, constants))
    return;
  auto &division = *cast<Instruction>(site.operand->getUser());
  const double steady = steadiness(values, repeats);
  if (steady < MinSteadiness || !canUseReciprocal(division))
    return;
  remark(division, "divisors",
         "the divisor stayed the same in {0:P0} of {1} divisions, so its reciprocal is kept",
         steady, values.counts[0]);
  useReciprocal(division);
}

// A remainder is exact, so both ways give the same bits and raise no exception.
void specialiseRemainder(Instruction &remainder, const fb_record &record) {
  const uint64_t whole = timesTrue(record);
  if (share(whole, record.counts[0]) < MinWholeShare ||
      !remainder.getDataLayout().isLegalInteger(64))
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

} // namespace instr
