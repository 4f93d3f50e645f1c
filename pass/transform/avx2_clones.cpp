// A function with two versions keeps its name and address, but only asks the processor and jumps to
// one of them. A version calls the same version of another function directly, so a whole call tree
// has one test, at its root.
#include "transform/avx2_clones.h"

#include "annotate/context_clones.h"
#include "support/remark.h"
#include "transform/avx2_safety.h"
#include "transform/avx2_trial.h"
#include "transform/cpuid.h"
#include "transform/forward_to_clone.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace instr {
namespace {

// The work of testing the processor's answer and jumping to a version, with a margin for error.
constexpr double DispatchCost = 12;
// The version for older processors counts as running this many times less often. It then lies apart
// from the hottest code, but is still optimised for speed.
constexpr uint64_t BaselineRarity = 10;

// The function that a call is sure to reach, whatever the dynamic linker does.
Function *certainCallee(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee && callee->isDSOLocal() && !callee->isInterposable() ? callee : nullptr;
}

// Chooses the functions that get two versions.
class Avx2Choice {
public:
  Avx2Choice(ArrayRef<Function *> candidates, FunctionAnalysisManager &analyses, double unitPrice)
      : untried(candidates.begin(), candidates.end()), analyses(analyses), unitPrice(unitPrice) {
    for (Function *function : candidates)
      if (mostSavedByAvx2(*function, analyses) > price(*function))
        if (const Avx2Trial *trial = trialOf(*function); trial && trial->saved > price(*function))
          chosen.insert(function);
    addCallers();
    dropLosses();
  }

  SetVector<Function *> chosen;
  DenseMap<const Function *, Avx2Trial> trials;

private:
  double price(const Function &function) const {
    return unitPrice * function.getInstructionCount();
  }

  // Null if the function cannot have two versions.
  const Avx2Trial *trialOf(Function &function) {
    if (untried.erase(&function) && canHaveAvx2Version(function, analyses))
      if (std::optional<Avx2Trial> trial = tryAvx2(function, analyses))
        trials[&function] = std::move(*trial);
    const auto found = trials.find(&function);
    return found == trials.end() ? nullptr : &found->second;
  }

  double timesRun(Instruction &instruction) {
    return static_cast<double>(
        analyses.getResult<BlockFrequencyAnalysis>(*instruction.getFunction())
            .getBlockProfileCount(instruction.getParent())
            .value_or(0));
  }

  double callsToOthersChosen(Function &caller) {
    double calls = 0;
    for (Instruction &instruction : instructions(caller))
      if (Function *callee = certainCallee(instruction);
          callee != &caller && chosen.contains(callee))
        calls += timesRun(instruction);
    return calls;
  }

  static SmallVector<Instruction *> certainCallsOf(Function &callee) {
    SmallVector<Instruction *> calls;
    for (User *user : callee.users())
      if (auto *call = dyn_cast<Instruction>(user); call && certainCallee(*call) == &callee)
        calls.push_back(call);
    return calls;
  }

  // The calls that come through a pointer, or from a function with one version.
  double callsFromOutside(Function &callee) {
    auto calls = static_cast<double>(callee.getEntryCount()->getCount());
    for (Instruction *call : certainCallsOf(callee))
      if (chosen.contains(call->getFunction()))
        calls -= timesRun(*call);
    return std::max(calls, 0.0);
  }

  // Moves the test up the call tree, as long as it runs often enough to matter.
  void addCallers() {
    for (size_t next = 0; next < chosen.size(); next++)
      for (Instruction *call : certainCallsOf(*chosen[next]))
        if (Function *caller = call->getFunction();
            !chosen.contains(caller) && timesRun(*call) > 0 &&
            callsToOthersChosen(*caller) * DispatchCost > price(*caller) && trialOf(*caller))
          chosen.insert(caller);
  }

  // Drops a function if the tests that it adds, and its size, cost more than it saves.
  void dropLosses() {
    const auto loses = [&](Function *function) {
      const double testsSaved = callsToOthersChosen(*function) - callsFromOutside(*function);
      return trials.at(function).saved + testsSaved * DispatchCost <= price(*function);
    };
    for (auto loser = find_if(chosen, loses); loser != chosen.end(); loser = find_if(chosen, loses))
      chosen.erase(loser);
  }

  SmallPtrSet<const Function *, 32> untried;
  FunctionAnalysisManager &analyses;
  const double unitPrice;
};

Function &makeBaselineVersion(Function &function) {
  ValueToValueMapTy map;
  Function &baseline = *cloneLocally(function, map, ".baseline");
  baseline.setEntryCount(divideCeil(function.getEntryCount()->getCount(), BaselineRarity));
  return baseline;
}

// For each function with two versions, the one of them that is for some kind of processor.
using Versions = MapVector<Function *, Function *>;

void callOneAnother(const Versions &versions) {
  for (Function *version : make_second_range(versions))
    for (Instruction &instruction : instructions(*version))
      if (Function *callee = versions.lookup(certainCallee(instruction)))
        cast<CallBase>(instruction).setCalledFunction(callee);
}

void reportVersion(const Function &function, const Avx2Trial &trial) {
  const Instruction &where = function.getEntryBlock().back();
  if (trial.saved > 0)
    remark(where, "avx2",
           "processors with AVX2 get a version of their own, estimated at {0:P0} of the work",
           1 - trial.saved / trial.before);
  else
    remark(where, "avx2",
           "processors with AVX2 get a version of their own, to call others directly");
}

} // namespace

void cloneForAvx2(ArrayRef<Function *> candidates, FunctionAnalysisManager &analyses,
                  double instructionPrice) {
  const Avx2Choice choice(candidates, analyses, instructionPrice);
  Versions wide;
  Versions baseline;
  for (Function *function : choice.chosen) {
    const Avx2Trial &trial = choice.trials.at(function);
    reportVersion(*function, trial);
    wide[function] = &makeAvx2Version(*function, trial.scalarLoops);
    baseline[function] = &makeBaselineVersion(*function);
  }
  callOneAnother(wide);
  callOneAnother(baseline);
  for (Function *function : choice.chosen) {
    analyses.clear(*function, function->getName());
    dispatch(*function, hasWideFeatures, *wide[function], *baseline[function]);
    // It now reads and writes the processor's answer.
    function->removeFnAttr(Attribute::Memory);
  }
}

} // namespace instr
