#include "transform/full_unrolling.h"

#include "support/fp_exceptions.h"
#include "support/remark.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/LICM.h>
#include <llvm/Transforms/Scalar/LoopPassManager.h>
#include <llvm/Transforms/Scalar/LoopUnrollPass.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace instr {
namespace {

constexpr size_t MaxUnrolledSize = 800; // Instructions.
constexpr unsigned MaxInOrderTrips = 32;
// Marks a loop that had an unrolled one inside it.
constexpr const char *WasOuter = "instr.loop.was_outer";
// The share of a loop's work that unrolling is taken to save.
constexpr double UnrollingGain = 0.1;

bool callsFunction(const BasicBlock *block) {
  return any_of(*block, [](const Instruction &each) {
    return isa<CallBase>(each) && !isa<IntrinsicInst>(each);
  });
}

// Such a loop cannot be vectorised, though once it is unrolled the loop around it may be.
bool carriesRealInOrder(const Loop &loop) {
  return any_of(loop.getHeader()->phis(), [&](const PHINode &phi) {
    return phi.getType()->isFloatingPointTy() && any_of(phi.incoming_values(), [&](Value *value) {
             const auto *step = dyn_cast<Instruction>(value);
             return step && loop.contains(step) && mayRaiseFpException(*step) &&
                    isa<FPMathOperator>(step) && !step->hasAllowReassoc();
           });
  });
}

// Returns whether it marked any loop.
bool markForUnrolling(Function &function, FunctionAnalysisManager &analyses, double price) {
  const auto &counts = analyses.getResult<BlockFrequencyAnalysis>(function);
  bool any = false;
  for (Loop *loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
    const LoopWeight weight(*loop, counts);
    if (!weight.paysToUnroll(1, price) ||
        !mayUnroll(*loop, analyses.getResult<DominatorTreeAnalysis>(function)))
      continue;
    const unsigned trips =
        analyses.getResult<ScalarEvolutionAnalysis>(function).getSmallConstantTripCount(loop);
    if (trips == 0 || trips > (carriesRealInOrder(*loop) ? MaxInOrderTrips : MaxUnrolledTrips) ||
        !weight.paysToUnroll(trips, price))
      continue;
    remark(*loop->getHeader()->getTerminator(), "loops", "unrolled completely: it makes {0} trips",
           trips);
    addStringMetadataToLoop(loop, "llvm.loop.unroll.count", trips);
    if (Loop *outer = loop->getParentLoop())
      addStringMetadataToLoop(outer, WasOuter, 1);
    any = true;
  }
  return any;
}

// A plain build vectorises only innermost loops, so one that has just become so must not raise more
// floating-point exceptions by it.
void keepOuterLoopsScalar(Function &function, FunctionAnalysisManager &analyses) {
  const DominatorTree &tree = analyses.getResult<DominatorTreeAnalysis>(function);
  for (Loop *loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder())
    if (getBooleanLoopAttribute(loop, WasOuter) && mayRaiseMoreInVectors(*loop, tree))
      addStringMetadataToLoop(loop, "llvm.loop.isvectorized", 1);
}

} // namespace

bool mayUnroll(const Loop &loop, const DominatorTree &tree) {
  return loop.isInnermost() && hasUnrollTransformation(&loop) == TM_Unspecified &&
         !(hasVectorizeTransformation(&loop) & TM_Enable) &&
         none_of(loop.blocks(), callsFunction) && !mayRaiseMoreInVectors(loop, tree);
}

LoopWeight::LoopWeight(const Loop &loop, const BlockFrequencyInfo &counts) {
  for (const BasicBlock *block : loop.blocks()) {
    size += block->size();
    work += static_cast<double>(counts.getBlockProfileCount(block).value_or(0) * block->size());
  }
}

bool LoopWeight::paysToUnroll(size_t copies, double instructionPrice) const {
  return size * copies <= MaxUnrolledSize &&
         static_cast<double>(size * copies) * instructionPrice < work * UnrollingGain;
}

void unrollHotLoops(Function &function, FunctionAnalysisManager &analyses,
                    double instructionPrice) {
  if (!markForUnrolling(function, analyses, instructionPrice))
    return;
  FunctionPassManager passes;
  passes.addPass(createFunctionToLoopPassAdaptor(LoopFullUnrollPass(2, /*OnlyWhenForced=*/true)));
  passes.addPass(SROAPass(SROAOptions::PreserveCFG));
  passes.addPass(EarlyCSEPass(/*UseMemorySSA=*/true));
  passes.addPass(InstCombinePass(InstCombineOptions().setVerifyFixpoint(false)));
  passes.addPass(SimplifyCFGPass());
  passes.addPass(createFunctionToLoopPassAdaptor(LICMPass(LICMOptions()), /*UseMemorySSA=*/true));
  passes.run(function, analyses);
  keepOuterLoopsScalar(function, analyses);
}

} // namespace instr
