#include "transform/avx2_clones.h"

#include "annotate/context_clones.h"
#include "support/fp_exceptions.h"
#include "support/remark.h"
#include "transform/cpuid.h"
#include "transform/forward_to_clone.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ProfileSummary.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/LoopRotation.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Vectorize/LoopVectorize.h>
#include <llvm/Transforms/Vectorize/SLPVectorizer.h>
#include <llvm/Transforms/Vectorize/VectorCombine.h>

using namespace llvm;

namespace instr {
namespace {

// The fewest instructions that a call must execute to pay for the run-time test of the processor.
constexpr double MinWorkPerCall = 150;
constexpr double MaxCostShare = 0.85;
constexpr unsigned MaxVersionSize = 2000; // Instructions.
// A program with fewer basic blocks counts as having this many, as its growth matters little.
constexpr uint32_t SmallestProgram = 1000;

// Whether the target is x86-64 Linux, and the user has neither enabled AVX nor disabled a feature.
bool hasBaselineTarget(const Function &function) {
  const Triple target(function.getParent()->getTargetTriple());
  const StringRef features = function.getFnAttribute("target-features").getValueAsString();
  return target.getArch() == Triple::x86_64 && !target.isX32() && target.isOSLinux() &&
         !function.hasFnAttribute(Attribute::NoImplicitFloat) && features.contains("+sse2") &&
         none_of(split(features, ','), [](StringRef feature) {
           return feature.starts_with("-") || feature.starts_with("+avx");
         });
}

// Whether AVX changes the registers in which a value of this type is passed. A vector of bits is
// passed with a byte or more for each.
bool isWide(const Type *type) {
  if (const auto *vector = dyn_cast<FixedVectorType>(type))
    return vector->getPrimitiveSizeInBits() > 128 || vector->getScalarSizeInBits() < 8 ||
           vector->getElementType()->isPointerTy();
  return any_of(type->subtypes(), isWide);
}

// Whether the instruction computes the same bits, and passes values in the same way, with AVX2.
// Under a convention such as preserve_all, the clone would count on the callee to save whole YMM
// registers, while a callee that was compiled without AVX saves only their lower halves.
bool isSameEverywhere(const Instruction &instruction) {
  if (isa<FPMathOperator>(instruction) && instruction.getFastMathFlags().any())
    return false;
  if (!isa<CallBase, ReturnInst>(instruction) || isa<IntrinsicInst>(instruction))
    return true;
  const auto *call = dyn_cast<CallBase>(&instruction);
  return (!call || hasUsualConvention(*call)) && !isWide(instruction.getType()) &&
         none_of(instruction.operands(), [](const Use &use) { return isWide(use->getType()); });
}

// Vector code runs a guarded operation on every lane, and its comparisons raise an exception for a
// quiet NaN, which scalar ones do not. So the clone may vectorise such code only if the original,
// like a plain build, does too.
bool mayRaiseMore(Function &original, Function &clone, FunctionAnalysisManager &analyses) {
  const auto raisesInVectors = [](const Instruction &each) {
    return mayRaiseFpException(each) && each.getOperand(0)->getType()->isVectorTy();
  };
  const auto comparesVectors = [&](const Instruction &each) {
    return isa<FCmpInst>(each) && raisesInVectors(each);
  };
  if (none_of(instructions(clone), raisesInVectors))
    return false;
  if (any_of(instructions(clone), comparesVectors) &&
      none_of(instructions(original), comparesVectors))
    return true;
  const DominatorTree &tree = analyses.getResult<DominatorTreeAnalysis>(original);
  for (const Loop *loop : analyses.getResult<LoopAnalysis>(original).getLoopsInPreorder()) {
    if (!loop->isInnermost() || getBooleanLoopAttribute(loop, "llvm.loop.isvectorized"))
      continue;
    for (const BasicBlock *block : loop->blocks()) {
      const bool guarded = !loop->getLoopLatch() || !tree.dominates(block, loop->getLoopLatch());
      if (guarded ? any_of(*block, mayRaiseFpException) : any_of(*block, IsaPred<FCmpInst>))
        return true;
    }
  }
  return false;
}

// Whether floating-point results could depend on the vector width. A vectorising pragma lets LLVM
// reorder a reduction, and a vector maths library has a different routine for each width.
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
         !function.hasFnAttribute(Attribute::AlwaysInline) && canForward(function) &&
         none_of(function.args(), [](const Argument &each) { return isWide(each.getType()); }) &&
         all_of(instructions(function), isSameEverywhere);
}

// The sum of each instruction's `cost` times its execution count.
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

// A clone must save a larger share of the whole program's work than it adds to the program's size.
// The profile summary gives those two totals, as executions and as a number of basic blocks.
bool isWorthItsSize(const Function &clone, double saved) {
  const std::unique_ptr<ProfileSummary> summary(
      ProfileSummary::getFromMD(clone.getParent()->getProfileSummary(/*IsCS=*/false)));
  return summary && saved >= clone.getInstructionCount() *
                                 share(summary->getTotalCount(),
                                       std::max(summary->getNumCounts(), SmallestProgram));
}

Function &cloneForAvx2(Function &function) {
  ValueToValueMapTy map;
  Function *clone = cloneLocally(function, map, ".avx2");
  clone->addFnAttr(
      "target-features",
      (function.getFnAttribute("target-features").getValueAsString() + "," + WideFeatures).str());
  // What an LTO link inlined into the clone would escape the checks above.
  for (Instruction &instruction : instructions(*clone))
    if (auto *call = dyn_cast<CallBase>(&instruction); call && !isa<IntrinsicInst>(call)) {
      call->removeFnAttr(Attribute::AlwaysInline);
      call->setIsNoInline();
    }
  return *clone;
}

// A copy of a function that has been through the passes of LLVM that depend on the vector width.
class TrialCopy {
public:
  TrialCopy(Function &copy, FunctionAnalysisManager &analyses) : copy(copy), analyses(analyses) {
    // Without source positions, its loops draw no remarks that name the user's code.
    stripDebugInfo(copy);
    FunctionPassManager passes;
    passes.addPass(createFunctionToLoopPassAdaptor(LoopRotatePass()));
    passes.addPass(LoopVectorizePass());
    passes.addPass(InstCombinePass(InstCombineOptions().setVerifyFixpoint(false)));
    passes.addPass(SimplifyCFGPass());
    passes.addPass(SLPVectorizerPass());
    passes.addPass(VectorCombinePass());
    passes.addPass(InstCombinePass(InstCombineOptions().setVerifyFixpoint(false)));
    passes.run(copy, analyses);
  }
  TrialCopy(const TrialCopy &) = delete;
  TrialCopy &operator=(const TrialCopy &) = delete;
  ~TrialCopy() {
    analyses.clear(copy, copy.getName());
    copy.eraseFromParent();
  }

  Function &copy;

private:
  FunctionAnalysisManager &analyses;
};

// The estimated work of an AVX2 clone as a share of the original's, if it is worth making.
std::optional<double> shareOfWork(Function &function, FunctionAnalysisManager &analyses) {
  ValueToValueMapTy map;
  const TrialCopy narrow(*cloneLocally(function, map, ".trial"), analyses);
  const TrialCopy wide(cloneForAvx2(function), analyses);
  const double before = estimatedTime(narrow.copy, analyses);
  const double after = estimatedTime(wide.copy, analyses);
  if (after < before * MaxCostShare && isWorthItsSize(wide.copy, before - after) &&
      !mayRaiseMore(narrow.copy, wide.copy, analyses))
    return after / before;
  return std::nullopt;
}

} // namespace

void tryAvx2Clone(Function &function, FunctionAnalysisManager &analyses) {
  const auto calls = function.getEntryCount();
  if (!calls || calls->getCount() == 0)
    return;
  const double work = workOf(function, analyses, [](const Instruction &) { return 1; });
  if (!isWorthItsSize(function, work / 2) ||
      work < static_cast<double>(calls->getCount()) * MinWorkPerCall ||
      !canHaveVersions(function) || roundsByWidth(function, analyses))
    return;
  const std::optional<double> part = shareOfWork(function, analyses);
  if (!part)
    return;
  remark(function.getEntryBlock().back(), "avx2",
         "processors with AVX2 get a version of their own, estimated at {0:P0} of the work", *part);
  forwardIf(function, cloneForAvx2(function), hasWideFeatures);
  // It now reads and writes the processor's answer.
  function.removeFnAttr(Attribute::Memory);
  analyses.invalidate(function, PreservedAnalyses::none());
}

} // namespace instr
