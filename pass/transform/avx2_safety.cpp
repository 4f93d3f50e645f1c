#include "transform/avx2_safety.h"

#include "annotate/context_clones.h"
#include "transform/cpuid.h"
#include "transform/forward_to_clone.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace instr {
namespace {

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

// With SSE4.1, LLVM rounds by adding almost a half and truncating. Unlike the library's round(),
// that raises the inexact exception and depends on the rounding mode.
void leaveToLibrary(CallInst &round) {
  Type *type = round.getType();
  if (!type->isFloatTy() && !type->isDoubleTy())
    return;
  round.setCalledFunction(
      round.getModule()->getOrInsertFunction(type->isFloatTy() ? "roundf" : "round", type, type));
  round.addFnAttr(Attribute::NoBuiltin);
  round.setDoesNotAccessMemory();
  round.setDoesNotThrow();
}

} // namespace

bool canHaveAvx2Version(Function &function, FunctionAnalysisManager &analyses) {
  return hasBaselineTarget(function) && !function.hasFnAttribute(Attribute::AlwaysInline) &&
         canDispatch(function) &&
         none_of(function.args(), [](const Argument &each) { return isWide(each.getType()); }) &&
         all_of(instructions(function), isSameEverywhere) && !roundsByWidth(function, analyses);
}

Function &makeAvx2Version(Function &function, ArrayRef<unsigned> scalarLoops) {
  ValueToValueMapTy map;
  Function &clone = *cloneLocally(function, map, ".avx2");
  clone.addFnAttr(
      "target-features",
      (function.getFnAttribute("target-features").getValueAsString() + "," + WideFeatures).str());
  for (Instruction &instruction : instructions(clone)) {
    auto *call = dyn_cast<CallBase>(&instruction);
    if (call && call->getIntrinsicID() == Intrinsic::round)
      leaveToLibrary(*cast<CallInst>(call));
    // What an LTO link inlined into the clone would escape the checks above.
    if (call && !isa<IntrinsicInst>(call)) {
      call->removeFnAttr(Attribute::AlwaysInline);
      call->setIsNoInline();
    }
  }
  const LoopInfo loops{DominatorTree(clone)};
  const auto inPreorder = loops.getLoopsInPreorder();
  for (const unsigned position : scalarLoops)
    addStringMetadataToLoop(inPreorder[position], "llvm.loop.isvectorized", 1);
  return clone;
}

} // namespace instr
