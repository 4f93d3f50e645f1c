#include "lower/samplers.h"

#include "sites/diamond.h"
#include "sites/load_chains.h"

using namespace llvm;

namespace instr {
namespace {

constexpr uint32_t TotalWord = offsetof(instr_sampler, total) / sizeof(uint64_t);
constexpr uint32_t FirstResult = sizeof(instr_sampler) / sizeof(uint64_t);

// Whether the condition could be compiled to either a branch or a select. A select can become a
// branch only in a loop: this plugin converts those between dependent loads, and the back end those
// in innermost loops.
bool hasChoice(const Value *condition, const LoopInfo &loops) {
  return any_of(condition->users(), [&](const User *user) {
    if (const auto *select = dyn_cast<SelectInst>(user)) {
      const Loop *loop = loops.getLoopFor(select->getParent());
      return select->getType()->isIntOrPtrTy() && !select->getType()->isIntegerTy(1) && loop &&
             (loop->isInnermost() || standsBetweenLoads(*condition, *select));
    }
    const auto *branch = dyn_cast<BranchInst>(user);
    return branch && canPredicate(*branch);
  });
}

Count::Kind countKindOf(Probe::Kind kind) {
  switch (kind) {
  case Probe::Trips:
    return Count::Trips;
  case Probe::RealSample:
    return Count::RealSample;
  case Probe::Repeat:
    return Count::Repeat;
  case Probe::Stride:
    return Count::Stride;
  default:
    return Count::Sample;
  }
}

} // namespace

uint32_t Samplers::newSampler(uint32_t results) {
  const uint32_t counter = body.sums.inputCount();
  body.sums.reserveInputs(counter + FirstResult + results);
  return counter;
}

Samplers::Sampler Samplers::samplerFor(const Instruction &copy, const Probe &probe) {
  const DILocation *context = inlinedAt(copy);
  const auto [entry, isNew] = shared.try_emplace({probe.function, probe.slot, context});
  Sampler &sampler = entry->second;
  if (!isNew)
    return sampler;
  if (probe.kind == Probe::Trips) {
    sampler.counter = newSampler(INSTR_TRIP_BUCKETS);
    for (uint32_t i = 0; i < INSTR_TRIP_BUCKETS; i++)
      body.feedSlot(probe.function, context, probe.slot + i,
                    body.sums.input(sampler.counter + FirstResult + i));
  } else {
    sampler = {newSampler(0), data.newValueTables(1)};
    body.feedSlot(probe.function, context, probe.slot,
                  body.sums.input(sampler.counter + TotalWord));
    body.feedTable(probe.function, context, probe.kind == Probe::Stride ? FB_STRIDE : FB_SAMPLE,
                   probe.site, sampler.table);
  }
  return sampler;
}

void Samplers::lower(Instruction &copy, const Probe &probe, Term reached) {
  Value *operand = probeOperand(copy);
  const auto *known = dyn_cast<ConstantInt>(operand);
  if (known && probe.kind == Probe::Trips) {
    body.feedSlot(probe.function, inlinedAt(copy),
                  probe.slot + instr_trip_bucket(known->getZExtValue()), reached);
  } else if (known && probe.kind == Probe::Repeat) {
    // LLVM divides by a constant without our help.
  } else if (known && probe.kind != Probe::Stride) {
    const int64_t value = known->getSExtValue();
    body.feedSlot(probe.function, inlinedAt(copy), probe.slot, reached);
    if (training.mayRecord(value, probe.kind == Probe::RealSample))
      body.feedConstant(probe.function, inlinedAt(copy), FB_SAMPLE, probe.site, {value, "", "", 0},
                        reached);
  } else {
    const Sampler sampler = samplerFor(copy, probe);
    const Count::Kind kind = countKindOf(probe.kind);
    counts.push_back({kind, sampler.counter, &copy, operand, sampler.table});
  }
}

void Samplers::lowerPrediction(Instruction &copy, const Probe &probe, const LoopInfo &loops) {
  Value *condition = probeOperand(copy);
  if (isa<Constant>(condition) || !(training.compilation->options().predictions ||
                                    probe.steersLoads || hasChoice(condition, loops)))
    return;
  const uint32_t counter = newSampler(1);
  body.feedSlot(probe.function, inlinedAt(copy), probe.predictionSlot + FB_SAMPLES,
                body.sums.input(counter + TotalWord));
  body.feedSlot(probe.function, inlinedAt(copy), probe.predictionSlot + FB_MISSES,
                body.sums.input(counter + FirstResult));
  counts.push_back({Count::Outcome, counter, &copy, condition});
}

} // namespace instr
