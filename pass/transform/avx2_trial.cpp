#include "transform/avx2_trial.h"

#include "annotate/context_clones.h"
#include "support/fp_exceptions.h"
#include "support/pending.h"
#include "transform/avx2_safety.h"
#include "transform/estimated_time.h"
#include "transform/loop_hints.h"
#include "transform/overlaps.h"

#include <llvm/ADT/SetOperations.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/LoopPassManager.h>
#include <llvm/Transforms/Scalar/LoopRotation.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Vectorize/LoopVectorize.h>
#include <llvm/Transforms/Vectorize/SLPVectorizer.h>
#include <llvm/Transforms/Vectorize/VectorCombine.h>

#include <map>

using namespace llvm;

namespace instr {
namespace {

// Metadata by which loops and comparisons are recognised after a trial.
constexpr StringLiteral TrialNumber = "instr.trial.number";
// The gain of a loop that gathers counts from this share of its time.
constexpr double MinGatheringGain = 0.2;
constexpr int OutsideLoops = -1;
// A basic block of this many instructions may be a loop that was unrolled.
constexpr size_t StraightLineSize = 32;
// Without BMI2, the count of a shift must be moved to CL, and many processors shift more slowly.
constexpr double ShiftByClCost = 1;
// Unlike AVX, SSE overwrites an operand, which must then often be copied first.
constexpr double SseCopyCost = 0.2;
// About what a population count or a call of floor() takes without an instruction for it.
constexpr double EmulationCost = 12;

bool shiftsByVariable(const Instruction &instruction) {
  return instruction.isShift() && instruction.getType()->isIntegerTy() &&
         !isa<Constant>(instruction.getOperand(1));
}

bool hasNewScalarInstruction(const Instruction &instruction) {
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call && is_contained({Intrinsic::ctpop, Intrinsic::ctlz, Intrinsic::cttz, Intrinsic::floor,
                               Intrinsic::ceil, Intrinsic::trunc, Intrinsic::rint,
                               Intrinsic::nearbyint, Intrinsic::roundeven},
                              call->getIntrinsicID());
}

// LLVM's costs for plain SSE2 are those of very old processors. They must not count as a gain where
// both versions have the same instruction.
bool isSameInstruction(const Instruction &instruction) {
  const Type *type =
      instruction.getNumOperands() ? instruction.getOperand(0)->getType() : instruction.getType();
  if (!type->isVectorTy() && !instruction.getType()->isVectorTy())
    return !hasNewScalarInstruction(instruction);
  return isa<BinaryOperator>(instruction) && type->isFPOrFPVectorTy() &&
         type->getPrimitiveSizeInBits() <= 128;
}

// A copy of a function that has been through the passes of LLVM that depend on the vector width.
class TrialCopy {
public:
  TrialCopy(Function &copy, FunctionAnalysisManager &analyses) : copy(copy), analyses(analyses) {
    // Without source positions, its loops draw no remarks that name the user's code.
    stripDebugInfo(copy);
    numberLoopsAndComparisons();
    keepShortStoresScalar(copy, analyses);
    FunctionPassManager passes;
    passes.addPass(createFunctionToLoopPassAdaptor(LoopRotatePass()));
    passes.addPass(LoopVectorizePass());
    passes.addPass(InstCombinePass(InstCombineOptions().setVerifyFixpoint(false)));
    passes.addPass(SimplifyCFGPass());
    passes.addPass(SLPVectorizerPass());
    passes.addPass(VectorCombinePass());
    passes.addPass(InstCombinePass(InstCombineOptions().setVerifyFixpoint(false)));
    passes.run(copy, analyses);
    weighEpilogues(copy, analyses);
    if (isPending(copy, Transform::Overlaps))
      vectoriseUnlessOverlapping(copy, analyses, priceOfInstruction(*copy.getParent()),
                                 /*report=*/false);
  }
  TrialCopy(const TrialCopy &) = delete;
  TrialCopy &operator=(const TrialCopy &) = delete;
  ~TrialCopy() {
    analyses.clear(copy, copy.getName());
    copy.eraseFromParent();
  }

  // Their positions in the original's preorder.
  DenseSet<unsigned> vectorisedLoops() const {
    DenseSet<unsigned> numbers;
    for (const Loop *loop : analyses.getResult<LoopAnalysis>(copy).getLoopsInPreorder())
      if (const auto number = getOptionalIntLoopAttribute(loop, TrialNumber);
          number && getBooleanLoopAttribute(loop, "llvm.loop.isvectorized") && usesVectors(*loop))
        numbers.insert(*number);
    return numbers;
  }

  // By the position of the original's innermost loop that the code came from, or OutsideLoops.
  std::map<int, double> timeByLoop(CostModel cost) const {
    const auto &counts = analyses.getResult<BlockFrequencyAnalysis>(copy);
    const LoopInfo &loops = analyses.getResult<LoopAnalysis>(copy);
    std::map<int, double> times;
    for (const BasicBlock &block : copy) {
      const Loop *loop = loops.getLoopFor(&block);
      times[loop ? getIntLoopAttribute(loop, TrialNumber, OutsideLoops) : OutsideLoops] +=
          estimatedTime(block, counts, cost);
    }
    return times;
  }

  // Those that load a vector one lane at a time. The wider it is, the longer its users wait, which
  // the estimate hardly shows. So a small gain there is more likely a loss.
  DenseSet<int> loopsThatGather() const {
    const LoopInfo &loops = analyses.getResult<LoopAnalysis>(copy);
    DenseSet<int> numbers;
    for (const Instruction &each : instructions(copy))
      if (const Loop *loop = loops.getLoopFor(each.getParent());
          loop && isa<InsertElementInst>(each) && isa<LoadInst>(each.getOperand(1)) &&
          each.getType()->getPrimitiveSizeInBits() >= 128)
        numbers.insert(getIntLoopAttribute(loop, TrialNumber, OutsideLoops));
    return numbers;
  }

  DenseSet<const MDNode *> scalarComparisons() const {
    DenseSet<const MDNode *> numbers;
    for (const Instruction &each : instructions(copy))
      if (const MDNode *number = each.getMetadata(TrialNumber);
          number && !each.getType()->isVectorTy())
        numbers.insert(number);
    return numbers;
  }

  bool comparesVectors() const {
    return any_of(instructions(copy), [](const Instruction &each) {
      return isa<FCmpInst>(each) && each.getType()->isVectorTy();
    });
  }

  Function &copy;

private:
  void numberLoopsAndComparisons() {
    const LoopInfo loops{DominatorTree(copy)};
    unsigned number = 0;
    for (Loop *loop : loops.getLoopsInPreorder())
      addStringMetadataToLoop(loop, TrialNumber.str().c_str(), number++);
    Type *word = Type::getInt32Ty(copy.getContext());
    for (Instruction &each : instructions(copy))
      if (isa<FCmpInst>(each))
        each.setMetadata(TrialNumber,
                         MDNode::get(copy.getContext(),
                                     ConstantAsMetadata::get(ConstantInt::get(word, number++))));
  }

  FunctionAnalysisManager &analyses;
};

// The loops that could raise more exceptions in vectors, and that a plain build leaves scalar.
SmallVector<unsigned> loopsToKeepScalar(Function &function, const TrialCopy &narrow) {
  const DominatorTree tree(function);
  const LoopInfo loops(tree);
  const DenseSet<unsigned> vectorised = narrow.vectorisedLoops();
  SmallVector<unsigned> positions;
  for (const auto [position, loop] : enumerate(loops.getLoopsInPreorder()))
    if (!vectorised.contains(position) && mayRaiseMoreInVectors(*loop, tree))
      positions.push_back(position);
  return positions;
}

double copiesSaved(Function &function, FunctionAnalysisManager &analyses) {
  const auto &counts = analyses.getResult<BlockFrequencyAnalysis>(function);
  const auto usesSse = [](const Instruction &each) {
    return isa<BinaryOperator, ShuffleVectorInst>(each) &&
           (each.getType()->isVectorTy() || each.getType()->isFloatTy() ||
            each.getType()->isDoubleTy());
  };
  double operations = 0;
  for (const BasicBlock &block : function)
    operations += static_cast<double>(counts.getBlockProfileCount(&block).value_or(0)) *
                  static_cast<double>(count_if(block, usesSse));
  return operations * SseCopyCost;
}

bool mayBeVectorised(const BasicBlock &block, const LoopInfo &loops, ScalarEvolution &evolution) {
  const Loop *loop = loops.getLoopFor(&block);
  return block.size() >= StraightLineSize ||
         (loop && loop->isInnermost() && evolution.hasLoopInvariantBackedgeTakenCount(loop));
}

} // namespace

double mostSavedByAvx2(Function &function, FunctionAnalysisManager &analyses) {
  const auto &counts = analyses.getResult<BlockFrequencyAnalysis>(function);
  const LoopInfo &loops = analyses.getResult<LoopAnalysis>(function);
  ScalarEvolution &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  double saved = 0;
  for (const BasicBlock &block : function) {
    const auto count = static_cast<double>(counts.getBlockProfileCount(&block).value_or(0));
    if (count == 0)
      continue;
    const bool parallel = mayBeVectorised(block, loops, evolution);
    if (parallel)
      saved += count * mispredictionCost(block, counts);
    for (const Instruction &each : block)
      if (hasNewScalarInstruction(each))
        saved += count * EmulationCost;
      else if (shiftsByVariable(each))
        saved += count * ShiftByClCost;
      else if (parallel || each.getType()->isVectorTy())
        saved += count / 2;
  }
  return saved + copiesSaved(function, analyses);
}

std::optional<Avx2Trial> tryAvx2(Function &function, FunctionAnalysisManager &analyses) {
  Avx2Trial trial;
  ValueToValueMapTy map;
  const TrialCopy narrow(*cloneLocally(function, map, ".trial"), analyses);
  trial.scalarLoops = loopsToKeepScalar(function, narrow);
  const TrialCopy wide(makeAvx2Version(function, trial.scalarLoops), analyses);
  // Comparisons outside loops may have been vectorised too.
  if (wide.comparesVectors() &&
      !set_is_subset(narrow.scalarComparisons(), wide.scalarComparisons()))
    return std::nullopt;

  const auto &oldCosts = analyses.getResult<TargetIRAnalysis>(narrow.copy);
  const auto &newCosts = analyses.getResult<TargetIRAnalysis>(wide.copy);
  std::map<int, double> before = narrow.timeByLoop([&](const Instruction &each, CostKind kind) {
    const bool slowShift =
        kind == TargetTransformInfo::TCK_RecipThroughput && shiftsByVariable(each);
    return targetCost(each, isSameInstruction(each) ? newCosts : oldCosts, kind) +
           (slowShift ? ShiftByClCost : 0);
  });
  std::map<int, double> saved = before;
  for (const auto &[loop, time] : wide.timeByLoop([&](const Instruction &each, CostKind kind) {
         return targetCost(each, newCosts, kind);
       }))
    saved[loop] -= time;
  const DenseSet<int> gathering = wide.loopsThatGather();
  // Where the vectors of a loop only get wider, an estimated loss has not shown in measurements.
  const DenseSet<unsigned> widened =
      set_intersection(wide.vectorisedLoops(), narrow.vectorisedLoops());
  for (const auto &[loop, time] : saved) {
    trial.before += before[loop];
    if (gathering.contains(loop))
      trial.saved += time >= before[loop] * MinGatheringGain ? time : -std::abs(time);
    else if (time > 0 || !widened.contains(loop))
      trial.saved += time;
  }
  trial.saved += copiesSaved(narrow.copy, analyses);
  return trial;
}

} // namespace instr
