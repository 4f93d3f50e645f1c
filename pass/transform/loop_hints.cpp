#include "transform/loop_hints.h"

#include "annotate/weights.h"
#include "match/profile_lookup.h"
#include "sites/loop_pragmas.h"
#include "support/pending.h"
#include "support/remark.h"
#include "transform/estimated_time.h"
#include "transform/usual_trips.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <cmath>

using namespace llvm;

namespace instr {
namespace {

// With fewer trips, an unrolled or vector body runs once at most, and its set-up is wasted.
constexpr int64_t ShortTrips = 8;
constexpr double MinShortShare = 0.9;
// LLVM vectorises a loop that averages less than this only if it can leave no trips over.
constexpr uint64_t VectorTrips = 16;
constexpr int64_t LongTrips = 32;
constexpr double MinLongShare = 0.6;

constexpr size_t MaxAlignedSize = 48; // Instructions.
constexpr unsigned CacheLineSize = 64;

// Loop metadata that keeps the evidence for a hint, a percentage of the loop's work, until the
// optimiser has run and a remark can say what came of it.
constexpr StringLiteral ShortEvidence = "instr.loop.short";
constexpr StringLiteral LongEvidence = "instr.loop.long";
// The evidence here is the average trip count.
constexpr StringLiteral UnmaskedEvidence = "instr.loop.unmasked";

void addHints(const LoopSite &site, ArrayRef<Metadata *> hints) {
  SmallVector<Metadata *> operands{nullptr};
  if (const MDNode *old = site.latches[0]->getMetadata(LLVMContext::MD_loop))
    append_range(operands, drop_begin(old->operands()));
  append_range(operands, hints);
  MDNode *loop = MDNode::getDistinct(site.latches[0]->getContext(), operands);
  loop->replaceOperandWith(0, loop);
  for (Instruction *latch : site.latches)
    latch->setMetadata(LLVMContext::MD_loop, loop);
}

Metadata *hint(LLVMContext &context, StringRef name, std::optional<uint32_t> value = {}) {
  SmallVector<Metadata *, 2> operands{MDString::get(context, name)};
  if (value)
    operands.push_back(
        ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), *value)));
  return MDNode::get(context, operands);
}

Metadata *evidence(LLVMContext &context, StringRef name, double part) {
  return hint(context, name, std::lround(100 * std::min(1.0, part)));
}

bool canBeMasked(Instruction &access, const TargetTransformInfo &target) {
  const auto isLegal = [&](auto... addressSpace) {
    Type *type = getLoadStoreType(&access);
    const Align alignment = getLoadStoreAlignment(&access);
    return isa<LoadInst>(access) ? target.isLegalMaskedLoad(type, alignment, addressSpace...)
                                 : target.isLegalMaskedStore(type, alignment, addressSpace...);
  };
#if LLVM_VERSION_MAJOR >= 21
  return isLegal(getLoadStoreAddressSpace(&access));
#else
  return isLegal();
#endif
}

// LLVM imitates the mask of one store. It gives up on a loop that needs more imitated.
bool wouldImitateMask(const Loop &loop, const TargetTransformInfo &target) {
  SmallVector<const Instruction *> unmasked;
  for (BasicBlock *block : loop.blocks())
    for (Instruction &each : *block) {
      if (isa<CallBase>(each) && !isa<IntrinsicInst>(each))
        return false;
      if (const Value *address = getLoadStorePointerOperand(&each);
          address && !loop.isLoopInvariant(address) && !canBeMasked(each, target))
        unmasked.push_back(&each);
    }
  return unmasked.size() == 1 && isa<StoreInst>(unmasked[0]);
}

} // namespace

// LLVM knows only the average trip count, which misleads when short and long runs are mixed.
void hintLoop(const LoopSite &site, const fb_record &trips, const fb_record &loop,
              const Options &options) {
  // The programmer's own pragmas take precedence.
  if (site.latches.empty() || hasHints(site.latches[0]->getMetadata(LLVMContext::MD_loop)))
    return;
  const uint64_t iterations = loop.counts[FB_ITERATE];
  uint64_t arrivals = 0;
  uint64_t longArrivals = 0;
  uint64_t inShort = 0; // Iterations in short runs, by each bucket's lower bound.
  uint64_t notInLong = 0;
  for (const fb_entry &bucket : entriesOf(trips)) {
    const uint64_t atLeast = SaturatingMultiply<uint64_t>(bucket.value, bucket.count);
    arrivals += bucket.value > 0 ? bucket.count : 0;
    longArrivals += bucket.value >= LongTrips ? bucket.count : 0;
    inShort += bucket.value < ShortTrips ? atLeast : 0;
    notInLong += bucket.value < LongTrips ? atLeast + atLeast / 2 : 0;
  }
  const Instruction &where = *site.latches[0];
  LLVMContext &context = where.getContext();
  const uint64_t inLong = iterations - std::min(iterations, notInLong);
  const bool worksLong = longArrivals && share(inLong, iterations) >= MinLongShare;
  if (!options.wants(Transform::Loops))
    return;
  if (MDNode *usual = usualTripsProperty(context, trips, loop))
    addHints(site, usual);
  if (share(inShort, iterations) >= MinShortShare) {
    addHints(site, {hint(context, "llvm.loop.unroll.runtime.disable"),
                    hint(context, "llvm.loop.isvectorized", 1),
                    evidence(context, ShortEvidence, share(inShort, iterations))});
  } else if (LLVM_VERSION_MAJOR >= 22 && worksLong && iterations / VectorTrips < arrivals) {
    const uint64_t typical = std::min<uint64_t>(inLong / longArrivals, UINT16_MAX);
    addHints(site, {hint(context, "llvm.loop.estimated_trip_count", typical),
                    evidence(context, LongEvidence, share(inLong, iterations))});
  }
}

void keepShortStoresScalar(Function &function, FunctionAnalysisManager &analyses) {
  if (!isPending(function, Transform::Loops))
    return;
  for (Loop *loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
    const unsigned trips = getLoopEstimatedTripCount(loop).value_or(0);
    if (trips == 0 || trips >= VectorTrips || !loop->isInnermost() ||
        hasVectorizeTransformation(loop) != TM_Unspecified ||
        !wouldImitateMask(*loop, analyses.getResult<TargetIRAnalysis>(function)))
      continue;
    // A loop whose length is a multiple of the vector's needs no mask.
    ScalarEvolution &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
    if (!evolution.hasLoopInvariantBackedgeTakenCount(loop) ||
        evolution.getSmallConstantTripMultiple(loop) > 1)
      continue;
    addStringMetadataToLoop(loop, "llvm.loop.isvectorized", 1);
    addStringMetadataToLoop(loop, UnmaskedEvidence.str().c_str(), trips);
  }
}

void weighEpilogues(Function &function, FunctionAnalysisManager &analyses) {
  bool changed = false;
  for (const Loop *loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
    Instruction *latch = loop->getHeader()->getTerminator();
    if (loop->getNumBlocks() != 1 || latch->getNumSuccessors() != 2 ||
        latch->hasMetadata(LLVMContext::MD_prof) ||
        !getBooleanLoopAttribute(loop, "llvm.loop.isvectorized") || !usesVectors(*loop))
      continue;
    setShares(*latch, {0.5, 0.5});
    changed = true;
  }
  if (changed)
    analyses.invalidate(function, PreservedAnalyses::none());
}

void reportLoopHints(Function &function, FunctionAnalysisManager &analyses) {
  // The vectoriser makes several loops of one.
  SmallPtrSet<const DILocation *, 4> reported;
  for (const Loop *loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
    const Instruction &where = *loop->getHeader()->getTerminator();
    if (const auto percent = getOptionalIntLoopAttribute(loop, ShortEvidence))
      remark(where, "loops",
             "not unrolled or vectorised: {0}% of its work is in runs under {1} trips", *percent,
             ShortTrips);
    if (const auto trips = getOptionalIntLoopAttribute(loop, UnmaskedEvidence))
      remark(where, "loops",
             "not vectorised: it averages an estimated {0} trips, and its store cannot be masked",
             *trips);
    if (const auto percent = getOptionalIntLoopAttribute(loop, LongEvidence);
        percent && getBooleanLoopAttribute(loop, "llvm.loop.isvectorized") && usesVectors(*loop) &&
        reported.insert(loop->getStartLoc()).second)
      remark(where, "loops", "vectorised: {0}% of its work is in runs of {1} trips or more",
             *percent, LongTrips);
  }
}

void alignLoops(Function &function, FunctionAnalysisManager &analyses, uint64_t hotCount) {
  for (Loop *loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
    size_t size = 0;
    for (const BasicBlock *block :
         loop->isInnermost() ? loop->getBlocks() : ArrayRef<BasicBlock *>())
      size += block->size();
    const BasicBlock *before = loop->getLoopPredecessor();
    if (size == 0 || size > MaxAlignedSize || !before ||
        findStringMetadataForLoop(loop, "llvm.loop.align"))
      continue;
    const auto &counts = analyses.getResult<BlockFrequencyAnalysis>(function);
    const uint64_t trips = counts.getBlockProfileCount(loop->getHeader()).value_or(0);
    if (trips < hotCount || trips / ShortTrips < counts.getBlockProfileCount(before).value_or(0))
      continue;
    remark(*loop->getHeader()->getTerminator(), "loops",
           "aligned, as it made an estimated {0} trips", trips);
    addStringMetadataToLoop(loop, "llvm.loop.align", CacheLineSize);
  }
}

} // namespace instr
