#include "finish.h"

#include "back_end.h"
#include "library_calls.h"
#include "loop_hints.h"
#include "predicate.h"
#include "registers.h"
#include "remark.h"
#include "scans.h"
#include "step.h"
#include "unpredictable.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/ProfileSummaryInfo.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace instr {
namespace {

// `registers` also treats basic blocks that are this many times cooler than hot ones, because they
// compete for the same registers.
constexpr uint64_t WarmDivisor = 8;

void finishFunction(Function &function, FunctionAnalysisManager &analyses, uint64_t hotCount,
                    const Options &options, const Predictability &predictability) {
  reportLoopHints(function, analyses);
  if (options.wants(Transform::Scans))
    widenScans(function, analyses, hotCount);
  if (options.wants(Transform::Loops))
    alignLoops(function, analyses, hotCount);
  if (options.wants(Transform::Registers))
    spareRegisters(function, analyses, std::max<uint64_t>(hotCount / WarmDivisor, 1));
  // The following change the control flow without invalidating the analyses, so they come last.
  predictability.restoreBranches(function);
  if (options.wants(Transform::Branchless))
    predicateBranches(function);
  reportSelects(function);
  transformMachineCodeLater(function, options);
}

uint64_t hotCountIn(Module &module, ModuleAnalysisManager &analyses) {
  return analyses.getResult<ProfileSummaryAnalysis>(module).getOrCompHotCountThreshold();
}

bool isForSpeed(const Function &function) {
  return !function.isDeclarationForLinker() && function.getEntryCount() && !function.hasOptSize() &&
         !function.hasOptNone();
}

} // namespace

void prepareVectorising(Module &module, ModuleAnalysisManager &analyses, const Options &options,
                        VectorVersions &versions) {
  FunctionAnalysisManager &ofFunctions = functionAnalyses(module, analyses);
  for (Function *function : SmallVector<Function *>(make_pointer_range(module))) {
    hideUnsafeMarks(*function);
    if (isForSpeed(*function) && options.wants(Transform::Strings)) {
      specialiseMarkedComparisons(*function);
      ofFunctions.invalidate(*function, PreservedAnalyses::none());
    }
    if (isForSpeed(*function) && options.wants(Transform::Avx2))
      versions.propose(*function, ofFunctions);
  }
}

void finishOptimising(Module &module, ModuleAnalysisManager &analyses, const Options &options,
                      const Predictability &predictability, VectorVersions &versions) {
  FunctionAnalysisManager &ofFunctions = functionAnalyses(module, analyses);
  versions.choose(ofFunctions);
  for (Function &function : module) {
    if (isForSpeed(function))
      finishFunction(function, ofFunctions, hotCountIn(module, analyses), options, predictability);
  }
}

} // namespace instr
