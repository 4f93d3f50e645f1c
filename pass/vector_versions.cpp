#include "vector_versions.h"

#include "contexts.h"
#include "forward.h"
#include "processor.h"
#include "remark.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ProfileSummary.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace instr {
namespace {

// Instructions run per call. With fewer, the choice would cost what it gains.
constexpr double MinWorkPerCall = 150;
constexpr double MaxCostShare = 0.85;
constexpr unsigned MaxVersionSize = 2000; // Instructions.
// In blocks. Nobody minds if a smaller program grows by a kilobyte.
constexpr uint32_t SmallestProgram = 1000;

// The user may have chosen the instruction set, or ruled a part of it out.
bool hasBaselineTarget(const Function &function) {
  const Triple target(function.getParent()->getTargetTriple());
  const StringRef features = function.getFnAttribute("target-features").getValueAsString();
  return target.getArch() == Triple::x86_64 && !target.isX32() && target.isOSLinux() &&
         !function.hasFnAttribute(Attribute::NoImplicitFloat) && features.contains("+sse2") &&
         none_of(split(features, ','), [](StringRef feature) {
           return feature.starts_with("-") || feature.starts_with("+avx");
         });
}

bool isWide(const Type *type) {
  return type->isVectorTy() && type->getPrimitiveSizeInBits() > 128;
}

// Whether both versions must compute the same bits, and pass values in the same registers.
bool isSameEverywhere(const Instruction &instruction) {
  if (isa<FPMathOperator>(instruction) && instruction.getFastMathFlags().any())
    return false;
  return !isa<CallBase, ReturnInst>(instruction) || isa<IntrinsicInst>(instruction) ||
         (!isWide(instruction.getType()) &&
          none_of(instruction.operands(), [](const Use &use) { return isWide(use->getType()); }));
}

// A pragma lets LLVM sum in another order for each width, and a vector maths library has another
// routine for each.
bool roundsByWidth(Function &function, FunctionAnalysisManager &analyses) {
  const auto &library = analyses.getResult<TargetLibraryAnalysis>(function);
  const auto callsLibrary = [&](const Instruction &instruction) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    const Function *callee = call ? call->getCalledFunction() : nullptr;
    return call && (call->hasFnAttr("vector-function-abi-variant") ||
                    (callee && library.isFunctionVectorizable(callee->getName())));
  };
  const auto mayReorder = [](const Loop *loop) {
    return findOptionMDForLoop(loop, "llvm.loop.vectorize.enable") ||
           findOptionMDForLoop(loop, "llvm.loop.vectorize.width");
  };
  return any_of(instructions(function), callsLibrary) ||
         (any_of(instructions(function), IsaPred<FPMathOperator>) &&
          any_of(analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder(), mayReorder));
}

bool canHaveVersions(Function &function) {
  return hasBaselineTarget(function) && function.getInstructionCount() <= MaxVersionSize &&
         is_contained({CallingConv::C, CallingConv::Fast}, function.getCallingConv()) &&
         !function.hasFnAttribute(Attribute::AlwaysInline) && canForward(function) &&
         none_of(function.args(), [](const Argument &each) { return isWide(each.getType()); }) &&
         all_of(instructions(function), isSameEverywhere);
}

// The sum of `cost` over the instructions that ran.
double workOf(Function &function, FunctionAnalysisManager &analyses,
              function_ref<double(const Instruction &)> cost) {
  const auto &counts = analyses.getResult<BlockFrequencyAnalysis>(function);
  double work = 0;
  for (const BasicBlock &block : function)
    if (const uint64_t count = counts.getBlockProfileCount(&block).value_or(0))
      for (const Instruction &instruction : block)
        work += static_cast<double>(count) * cost(instruction);
  return work;
}

double estimatedTime(Function &function, FunctionAnalysisManager &analyses) {
  const auto &target = analyses.getResult<TargetIRAnalysis>(function);
  return workOf(function, analyses, [&](const Instruction &instruction) {
    double cost = 0;
    target.getInstructionCost(&instruction, TargetTransformInfo::TCK_RecipThroughput)
        .map([&](auto value) { return cost = static_cast<double>(value), value; });
    return cost;
  });
}

// It must save a larger part of the whole program's work than it adds to its size. The summary has
// both in blocks.
bool isWorthItsSize(const Function &clone, double saved) {
  const std::unique_ptr<ProfileSummary> summary(
      ProfileSummary::getFromMD(clone.getParent()->getProfileSummary(/*IsCS=*/false)));
  return summary && saved >= clone.getInstructionCount() *
                                 share(summary->getTotalCount(),
                                       std::max(summary->getNumCounts(), SmallestProgram));
}

} // namespace

void VectorVersions::propose(Function &function, FunctionAnalysisManager &analyses) {
  const auto calls = function.getEntryCount();
  if (!calls || calls->getCount() == 0)
    return;
  const double work = workOf(function, analyses, [](const Instruction &) { return 1; });
  if (!isWorthItsSize(function, work / 2) ||
      work < static_cast<double>(calls->getCount()) * MinWorkPerCall ||
      !canHaveVersions(function) || roundsByWidth(function, analyses))
    return;
  ValueToValueMapTy map;
  Function *clone = cloneLocally(function, map, ".avx2");
  clone->addFnAttr(
      "target-features",
      (function.getFnAttribute("target-features").getValueAsString() + "," + WideFeatures).str());
  appendToCompilerUsed(*function.getParent(), clone);
  proposals.emplace_back(&function, clone);
}

void VectorVersions::choose(FunctionAnalysisManager &analyses) {
  for (const auto &[first, second] : std::exchange(proposals, {})) {
    auto *original = cast_or_null<Function>(first);
    auto *clone = cast<Function>(second);
    removeFromUsedLists(*clone->getParent(), [&](Constant *used) { return used == clone; });
    const double before = original ? estimatedTime(*original, analyses) : 0;
    const double after = estimatedTime(*clone, analyses);
    if (after < before * MaxCostShare && isWorthItsSize(*clone, before - after)) {
      remark(original->getEntryBlock().back(), "avx2",
             "processors with AVX2 get a version of their own, estimated at {0:P0} of the work",
             after / before);
      forwardIf(*original, *clone, hasWideFeatures);
      analyses.invalidate(*original, PreservedAnalyses::none());
    } else {
      analyses.clear(*clone, clone->getName());
      clone->removeDeadConstantUsers();
      clone->eraseFromParent();
    }
  }
}

} // namespace instr
