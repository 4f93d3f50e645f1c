#include "instrument/sampled_probes.h"

#include "sites/cursor_steps.h"
#include "sites/first_bytes.h"
#include "sites/pointer_chase.h"
#include "sites/whole_operands.h"
#include "support/edge_insertion.h"

using namespace llvm;

namespace instr {
namespace {

// A search, which can leave in several ways, is seldom unrolled and never vectorised.
bool wantsTrips(const LoopSite &site, const Compilation &compilation) {
  return site.exits.size() == 1 || (compilation.options().trips && !site.exits.empty());
}

class SampleProbeBuilder {
public:
  SampleProbeBuilder(const FunctionSites &sites, InstrumentationState &training, uint32_t firstSlot)
      : entry(sites.function.getEntryBlock()), start(&*entry.getFirstNonPHIOrDbgOrAlloca()),
        training(training), result(training.functions.back()), slot(firstSlot),
        builder(sites.function.getContext()) {}

  void probeTrips(uint32_t id, const LoopSite &site) {
    if (!wantsTrips(site, *training.compilation))
      return;
    builder.SetInsertPoint(&entry.front());
    AllocaInst *trips = builder.CreateAlloca(builder.getInt64Ty());
    // A goto may skip the arrival.
    for (Instruction *position : {start, site.arrivals[0]}) {
      builder.SetInsertPoint(position);
      builder.CreateStore(builder.getInt64(0), trips);
    }
    builder.SetInsertPoint(site.trips[0]);
    builder.CreateStore(
        builder.CreateAdd(builder.CreateLoad(builder.getInt64Ty(), trips), builder.getInt64(1)),
        trips);
    for (const auto &[terminator, successor] : site.exits) {
      builder.SetInsertPoint(positionOnEdge(*terminator, successor));
      insert(Probe::Trips, id, builder.CreateLoad(builder.getInt64Ty(), trips));
    }
    for (fb_entry &bucket : result.records.at(FB_TRIPS, id).entries)
      bucket.count = result.sums.input(slot++);
  }

  void probeSample(uint32_t id, const SampleSite &site) {
    auto *subject = dyn_cast<Instruction>(site.subject);
    builder.SetInsertPoint(subject ? subject : start);
    Value *value = valueOf(site);
    if (value->getType()->isIntegerTy())
      insert(site.fact == SampleSite::Repeats ? Probe::Repeat : Probe::Sample, id,
             builder.CreateIntCast(value, builder.getInt64Ty(), !value->getType()->isIntegerTy(1)));
    else
      insert(Probe::RealSample, id, bitsOfDouble(value));
    result.records.at(FB_SAMPLE, id).counts = {result.sums.input(slot++)};
  }

  void probeStride(uint32_t id, const AccessSite &site) {
    builder.SetInsertPoint(site.access);
    insert(Probe::Stride, id,
           builder.CreatePtrToInt(getLoadStorePointerOperand(site.access), builder.getInt64Ty()));
    result.records.at(FB_STRIDE, id).counts = {result.sums.input(slot++)};
  }

private:
  Value *valueOf(const SampleSite &site) {
    switch (site.fact) {
    case SampleSite::ArgumentValue:
      return site.subject;
    case SampleSite::FirstBytes:
      return builder.CreateIsNotNull(firstByteDifference(builder, *cast<CallBase>(site.subject)));
    case SampleSite::Wholeness:
      return WholeOperands(builder, *cast<Instruction>(site.subject)).exact;
    case SampleSite::Direction:
      return directionOf(builder, *cast<LoadInst>(site.subject));
    case SampleSite::Repeats:
      return cast<Instruction>(site.subject)->getOperand(1);
    case SampleSite::UnitStep: {
      Value *step = stepOf(*cast<Instruction>(site.subject));
      return builder.CreateICmpEQ(step, ConstantInt::get(step->getType(), 1));
    }
    }
    llvm_unreachable("there is no other fact");
  }

  // Widens by hand: the processor would raise an exception for a signalling NaN. Only zeros and
  // normal numbers come out as they went in, and only those are of use.
  Value *bitsOfDouble(Value *real) {
    if (real->getType()->isDoubleTy())
      return builder.CreateBitCast(real, builder.getInt64Ty());
    Value *bits =
        builder.CreateZExt(builder.CreateBitCast(real, builder.getInt32Ty()), builder.getInt64Ty());
    Value *magnitude = builder.CreateAnd(bits, INT32_MAX);
    Value *widened = builder.CreateAdd(builder.CreateShl(magnitude, 52 - 23),
                                       builder.getInt64(uint64_t{1023 - 127} << 52));
    return builder.CreateOr(
        builder.CreateShl(builder.CreateXor(bits, magnitude), 32),
        builder.CreateSelect(builder.CreateIsNull(magnitude), magnitude, widened));
  }

  void insert(Probe::Kind kind, uint32_t id, Value *operand) {
    const Probe probe{kind, static_cast<uint32_t>(training.functions.size() - 1), id, slot};
    insertProbe(training.addProbe(probe), operand, &*builder.GetInsertPoint());
  }

  BasicBlock &entry;
  Instruction *start;
  InstrumentationState &training;
  SourceFunction &result;
  uint32_t slot;
  IRBuilder<> builder;
};

} // namespace

uint32_t sampledSlotCount(const FunctionSites &sites, const Compilation &compilation) {
  return INSTR_TRIP_BUCKETS *
             count_if(sites.loops,
                      [&](const LoopSite &site) { return wantsTrips(site, compilation); }) +
         sites.samples.size() + (compilation.options().strides ? sites.accesses.size() : 0);
}

void probeSampledSites(const FunctionSites &sites, InstrumentationState &training,
                       uint32_t firstSlot) {
  SampleProbeBuilder prober(sites, training, firstSlot);
  for (const auto &[id, site] : enumerate(sites.loops))
    prober.probeTrips(id, site);
  for (const auto &[id, site] : enumerate(sites.samples))
    prober.probeSample(id, site);
  if (training.compilation->options().strides)
    for (const auto &[id, site] : enumerate(sites.accesses))
      prober.probeStride(id, site);
}

} // namespace instr
