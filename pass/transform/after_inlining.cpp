#include "transform/after_inlining.h"

#include "annotate/leftovers.h"
#include "support/pending.h"
#include "support/run_once_pass.h"
#include "transform/avx2_clones.h"
#include "transform/branch_or_select.h"
#include "transform/byte_classes.h"
#include "transform/descents.h"
#include "transform/estimated_time.h"
#include "transform/fast_paths.h"
#include "transform/full_unrolling.h"
#include "transform/if_convert.h"
#include "transform/joined_tests.h"
#include "transform/library_calls.h"
#include "transform/loop_hints.h"
#include "transform/merge_conditions.h"
#include "transform/overlaps.h"
#include "transform/plt.h"
#include "transform/real_selects.h"
#include "transform/register_pressure.h"
#include "transform/scans.h"
#include "transform/spare_lanes.h"
#include "transform/unpredictable.h"
#include "transform/usual_trips.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/ProfileSummaryInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace instr {
namespace {

// `registers` also treats basic blocks that are somewhat cooler than hot ones, because they compete
// for the same registers. `plt` does because it costs nothing.
uint64_t warmCountFor(uint64_t hotCount) {
  return std::max<uint64_t>(hotCount / 8, 1);
}

// A processor runs only one version of a function, so a second takes no room in its caches.
constexpr double CloneDiscount = 4;

constexpr std::array LastTransforms{
    Transform::Scans,      Transform::Loops,    Transform::Registers, Transform::Branches,
    Transform::Branchless, Transform::Plt,      Transform::Library,   Transform::Classes,
    Transform::Prefetch,   Transform::Overlaps, Transform::Conditions};

void finishFunction(Function &function, FunctionAnalysisManager &analyses, uint64_t hotCount,
                    double price) {
  if (isPending(function, Transform::Loops))
    weighEpilogues(function, analyses);
  if (takePending(function, Transform::Overlaps))
    vectoriseUnlessOverlapping(function, analyses, price);
  if (isPending(function, Transform::Loops))
    reportLoopHints(function, analyses);
  fillSpareLanes(function, analyses);
  if (takePending(function, Transform::Plt))
    bypassPlt(function, analyses, warmCountFor(hotCount));
  if (takePending(function, Transform::Scans))
    widenScans(function, analyses, hotCount);
  if (takePending(function, Transform::Loops))
    alignLoops(function, analyses, hotCount);
  if (takePending(function, Transform::Registers))
    spareRegisters(function, analyses, warmCountFor(hotCount));
  if (isPending(function, Transform::Branchless))
    selectRealsAsBits(function, analyses, warmCountFor(hotCount));
  if (takePending(function, Transform::Prefetch))
    prefetchChildren(function, analyses, hotCount);
  if (takePending(function, Transform::Classes))
    lookUpByteClasses(function, analyses, warmCountFor(hotCount));
  if (isPending(function, Transform::Conditions))
    mergeConditions(function, analyses, hotCount);
  if (takePending(function, Transform::Branches))
    restoreBranches(function);
  if (takePending(function, Transform::Branchless)) {
    predicateBranches(function);
    reportSelects(function);
  }
  analyses.invalidate(function, PreservedAnalyses::none());
  // This comes last, since `branchless` would take its marks for requests.
  if (takePending(function, Transform::Conditions))
    keepTestsJoined(function, analyses, hotCount);
}

bool callsOtherFile(const Function &function) {
  return any_of(instructions(function), [](const Instruction &instruction) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    const Function *callee = call ? call->getCalledFunction() : nullptr;
    return call && !isa<IntrinsicInst>(call) && (!callee || callee->isDeclaration());
  });
}

// Unrolls and clones only the functions for which `isReady` holds.
void prepareFunctions(Module &module, ModuleAnalysisManager &analyses,
                      function_ref<bool(const Function &)> isReady) {
  FunctionAnalysisManager &ofFunctions = functionAnalyses(module, analyses);
  keepLeftoversHot(module);
  const double price = priceOfInstruction(module);
  SmallVector<Function *> candidates;
  for (Function &function : module) {
    hideUnsafeMarks(function);
    if (!isForSpeed(function))
      continue;
    specialiseMarkedComparisons(function);
    ofFunctions.invalidate(function, PreservedAnalyses::none());
    if (!isReady(function) || function.getEntryCount()->getCount() == 0)
      continue;
    selectBeforeVectorising(function, ofFunctions);
    if (isPending(function, Transform::Loops)) {
      copyLoopsForUsualTrips(function, ofFunctions, price);
      unrollHotLoops(function, ofFunctions, price);
    }
    if (takePending(function, Transform::Avx2))
      candidates.push_back(&function);
  }
  cloneForAvx2(candidates, ofFunctions, price / CloneDiscount);
  // This comes last, since the versions of a function can mask different stores.
  for (Function &function : module)
    if (isForSpeed(function) && isReady(function))
      keepShortStoresScalar(function, ofFunctions);
}

} // namespace

void prepareVectorising(Module &module, ModuleAnalysisManager &analyses) {
  prepareFunctions(module, analyses, [](const Function &) { return true; });
  addFastPaths(module, analyses);
}

void prepareLink(Module &module, ModuleAnalysisManager &analyses, bool linkVectorises) {
  prepareFunctions(module, analyses, [&](const Function &function) {
    return !linkVectorises && !callsOtherFile(function);
  });
}

bool needsFinishing(const Module &module) {
  return any_of(module, [](const Function &function) {
    return isForSpeed(function) &&
           any_of(LastTransforms, [&](Transform each) { return isPending(function, each); });
  });
}

void finishOptimising(Module &module, ModuleAnalysisManager &analyses) {
  addFastPaths(module, analyses); // Not every link has a step before the vectoriser.
  FunctionAnalysisManager &ofFunctions = functionAnalyses(module, analyses);
  const uint64_t hotCount =
      analyses.getResult<ProfileSummaryAnalysis>(module).getOrCompHotCountThreshold();
  const double price = priceOfInstruction(module);
  for (Function &function : module)
    if (isForSpeed(function))
      finishFunction(function, ofFunctions, hotCount, price);
}

} // namespace instr
