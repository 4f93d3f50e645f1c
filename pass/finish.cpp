#include "finish.h"

#include "dispatch.h"
#include "jumps.h"
#include "loop_hints.h"
#include "predicate.h"
#include "registers.h"
#include "remark.h"
#include "scans.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/ProfileSummaryInfo.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace instr {
namespace {

// A block beside a hot one shares its registers, though it runs on only some of its paths.
constexpr uint64_t WarmDivisor = 8;

// The difference of two labels must be within one section. The splitter leaves a function alone if
// it names its section.
void prepareSplitting(Function &function, FunctionAnalysisManager &analyses) {
  if (function.hasSection())
    return;
  if (any_of(function, [](const BasicBlock &block) {
        const BlockAddress *address = BlockAddress::lookup(&block);
        return address && any_of(address->users(), IsaPred<ConstantExpr>);
      })) {
    function.setSection((".text." + function.getName()).str());
    return;
  }
  if (!function.getEntryCount() || function.getSectionPrefix() == "unlikely")
    return;
  const auto &counts = analyses.getResult<BlockFrequencyAnalysis>(function);
  const auto isIdle = [&](const BasicBlock &block) {
    return counts.getBlockProfileCount(&block) == uint64_t{0};
  };
  if (const auto idle = count_if(function, isIdle); idle && !isIdle(function.getEntryBlock()))
    remark(function.getEntryBlock().back(), "splitting",
           "{0} of {1} blocks never ran, and are left to the back end to move out", idle,
           function.size());
}

void finishFunction(Function &function, FunctionAnalysisManager &analyses, uint64_t hotCount,
                    const Options &options, const Predictability &predictability) {
  if (options.wants(Transform::Scans))
    widenScans(function, analyses, hotCount);
  if (options.wants(Transform::Loops))
    alignLoops(function, analyses, hotCount);
  if (options.wants(Transform::Registers))
    spareRegisters(function, analyses, std::max<uint64_t>(hotCount / WarmDivisor, 1));
  // These leave the analyses out of date.
  improveSwitches(function, analyses, hotCount, options);
  predictability.restoreBranches(function);
  if (options.wants(Transform::Branchless))
    predicateBranches(function);
  if (options.wants(Transform::Jumps))
    removeJumpsLater(function);
}

} // namespace

void finishOptimising(Module &module, ModuleAnalysisManager &analyses, const Options &options,
                      const Predictability &predictability) {
  const uint64_t hotCount =
      analyses.getResult<ProfileSummaryAnalysis>(module).getOrCompHotCountThreshold();
  FunctionAnalysisManager &ofFunctions =
      analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager();
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    if (options.wants(Transform::Splitting))
      prepareSplitting(function, ofFunctions);
    if (function.getEntryCount() && !function.hasOptSize() && !function.hasOptNone())
      finishFunction(function, ofFunctions, hotCount, options, predictability);
  }
}

} // namespace instr
