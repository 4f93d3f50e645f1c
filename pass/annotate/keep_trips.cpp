#include "annotate/keep_trips.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/ProfDataUtils.h>

using namespace llvm;

namespace instr {
namespace {

// A loop that made fewer trips in all does not matter, and nor does a smaller change.
constexpr double FewestTrips = 100;
constexpr double LargestDrift = 1.5;
// Peeling and rotation take this many trips off a loop at most.
constexpr double MostPeeled = 8;

struct Estimates {
  Estimates(Function &function, FunctionAnalysisManager &analyses)
      : odds(analyses.getResult<BranchProbabilityAnalysis>(function)),
        frequencies(analyses.getResult<BlockFrequencyAnalysis>(function)) {}

  const BranchProbabilityInfo &odds;
  const BlockFrequencyInfo &frequencies;
};

void forgetEstimates(Function &function, FunctionAnalysisManager &analyses) {
  PreservedAnalyses others = PreservedAnalyses::all();
  others.abandon<BranchProbabilityAnalysis>();
  others.abandon<BlockFrequencyAnalysis>();
  analyses.invalidate(function, others);
}

// How often `block` runs for each time that the loop is entered, or 0 if it never is.
double tripsOf(const Loop &loop, const BasicBlock &block, const Estimates &estimates) {
  const BasicBlock *header = loop.getHeader();
  const auto frequencyOf = [&](const BasicBlock *each) {
    return static_cast<double>(estimates.frequencies.getBlockFreq(each).getFrequency());
  };
  double entries = 0;
  SmallPtrSet<const BasicBlock *, 4> seen;
  for (const BasicBlock *from : predecessors(header))
    if (!loop.contains(from) && seen.insert(from).second)
      entries += frequencyOf(from) *
                 estimates.odds.getEdgeProbability(from, header).getNumerator() /
                 BranchProbability::getDenominator();
  return entries > 0 ? frequencyOf(&block) / entries : 0;
}

// Multiplies the probability of leaving the loop from `block`. The other edges share the rest.
void scaleExits(const Loop &loop, BasicBlock &block, double factor,
                const BranchProbabilityInfo &odds) {
  Instruction *terminator = block.getTerminator();
  if (!isa<BranchInst, SwitchInst>(terminator))
    return;
  SmallVector<double, 2> weights;
  double leaving = 0;
  double staying = 0;
  for (const auto &[i, next] : enumerate(successors(&block))) {
    const double weight = odds.getEdgeProbability(&block, static_cast<unsigned>(i)).getNumerator();
    weights.push_back(weight + 1); // LLVM's frequencies also take 0 for 1.
    (loop.contains(next) ? staying : leaving) += weights.back();
  }
  const double all = leaving + staying;
  const double newLeaving = std::min(leaving * factor, std::max(leaving, all / 2));
  SmallVector<uint32_t, 2> scaled;
  for (const auto &[weight, next] : zip(weights, successors(&block)))
    scaled.push_back(static_cast<uint32_t>(
        weight * (loop.contains(next) ? (all - newLeaving) / staying : newLeaving / leaving) / 2));
  setBranchWeights(*terminator, scaled, /*IsExpected=*/false);
}

// What was known of a loop before some passes ran.
struct NotedLoop {
  WeakTrackingVH header; // It follows a block that is merged into another.
  unsigned depth;
  double trips;
  double count;
};
using NotedLoops = SmallVector<NotedLoop, 0>;

double countOf(const BasicBlock &block, const Estimates &estimates) {
  return static_cast<double>(estimates.frequencies.getBlockProfileCount(&block).value_or(0));
}

NotedLoops noteLoops(Function &function, FunctionAnalysisManager &analyses) {
  NotedLoops noted;
  for (const Loop *loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
    const Estimates estimates(function, analyses);
    const double count = countOf(*loop->getHeader(), estimates);
    const double trips = tripsOf(*loop, *loop->getHeader(), estimates);
    if (count >= FewestTrips && trips > 0)
      noted.push_back({loop->getHeader(), loop->getLoopDepth(), trips, count});
  }
  return noted;
}

// The factor by which a loop's trips have changed for no reason, or 1. Its count must have changed
// too, which it does not if the loop is only merged with the one around it.
double driftOf(const Loop &loop, const BasicBlock &header, const NotedLoop &before,
               const Estimates &estimates) {
  const double trips = tripsOf(loop, header, estimates);
  const double ofTrips = trips / before.trips;
  const double ofCount = countOf(header, estimates) / before.count;
  if (std::min(ofTrips, ofCount) > LargestDrift)
    return std::min(ofTrips, ofCount);
  const bool hasFallen = std::max(ofTrips, ofCount) < 1 / LargestDrift && trips > 0 &&
                         before.trips - trips > MostPeeled;
  return hasFallen ? std::max(ofTrips, ofCount) : 1;
}

// Returns whether any weight was changed.
bool restoreTrips(const NotedLoops &noted, Function &function, FunctionAnalysisManager &analyses) {
  const auto &loops = analyses.getResult<LoopAnalysis>(function);
  const Estimates estimates(function, analyses);
  SmallPtrSet<const Loop *, 8> checked;
  bool changed = false;
  for (const NotedLoop &before : noted) {
    const auto *header = dyn_cast_or_null<BasicBlock>(static_cast<Value *>(before.header));
    const Loop *loop = loops.getLoopFor(header);
    // A loop that was unrolled completely leaves its header in the loop around it.
    if (!loop || loop->getLoopDepth() < before.depth || !checked.insert(loop).second)
      continue;
    // One that was split into a nest has it in the innermost.
    while (loop->getLoopDepth() > before.depth && checked.insert(loop->getParentLoop()).second)
      loop = loop->getParentLoop();
    const double drift = driftOf(*loop, *header, before, estimates);
    if (drift == 1)
      continue;
    SmallVector<BasicBlock *> exiting;
    loop->getExitingBlocks(exiting);
    for (BasicBlock *block : exiting)
      scaleExits(*loop, *block, drift, estimates.odds);
    changed = true;
  }
  return changed;
}

// Checks a function's loops, and notes them afresh, at each point of LLVM's simplification at which
// a plugin can run.
struct KeepTripsPass : PassInfoMixin<KeepTripsPass> {
  PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) const {
    const std::optional<Function::ProfileCount> entries = function.getEntryCount();
    if (!entries || entries->getCount() == 0)
      return PreservedAnalyses::all();
    NotedLoops &noted = (*byFunction)[&function];
    if (!seeksNewLoops && noted.empty())
      return PreservedAnalyses::all();
    // Loop passes leave frequencies in the cache that are out of date, without their probabilities.
    if (!analyses.getCachedResult<BranchProbabilityAnalysis>(function))
      forgetEstimates(function, analyses);
    if (!noted.empty() && restoreTrips(noted, function, analyses))
      forgetEstimates(function, analyses);
    noted = noteLoops(function, analyses);
    return PreservedAnalyses::all();
  }

  std::shared_ptr<DenseMap<const Function *, NotedLoops>> byFunction;
  bool seeksNewLoops; // At the start, and after inlining.
};

} // namespace

void keepTripCounts(PassBuilder &builder) {
  const auto noted = std::make_shared<DenseMap<const Function *, NotedLoops>>();
  builder.registerPipelineEarlySimplificationEPCallback(
      [noted](ModulePassManager &passes, auto...) {
        passes.addPass(createModuleToFunctionPassAdaptor(KeepTripsPass{{}, noted, true}));
      });
  builder.registerCGSCCOptimizerLateEPCallback([noted](CGSCCPassManager &passes, auto...) {
    passes.addPass(createCGSCCToFunctionPassAdaptor(KeepTripsPass{{}, noted, true}));
  });
  builder.registerPeepholeEPCallback([noted](FunctionPassManager &passes, auto...) {
    passes.addPass(KeepTripsPass{{}, noted, false});
  });
}

} // namespace instr
