#include "lower/impossible_calls.h"

#include "support/probe.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace instr {
namespace {

// Whether the block is a test that only its probes keep from being merged with an earlier one.
bool isLaterTest(const BasicBlock *block) {
  return !block->isEntryBlock() && block->getTerminator()->getNumSuccessors() > 1 &&
         all_of(*block,
                [](const Instruction &at) { return probeNumber(at) || !at.mayHaveSideEffects(); });
}

// Such a call has nothing to pass but constants. It has effects, so LLVM removes it only if it
// cannot be reached.
bool mayBeAssertion(const CallBase &call, const TargetLibraryInfo &library) {
  const Function *callee = call.getCalledFunction();
  LibFunc known{};
  return callee && callee->isDeclaration() && !callee->isIntrinsic() && call.use_empty() &&
         !call.willReturn() && !library.getLibFunc(*callee, known) &&
         all_of(call.args(), IsaPred<Constant>) &&
         any_of(predecessors(call.getParent()), isLaterTest);
}

// A copy has labels of its own, and may get other answers than the original about what is constant.
bool mayDifferInCopy(const Instruction &at) {
  const auto *call = dyn_cast<IntrinsicInst>(&at);
  return at.getParent()->hasAddressTaken() ||
         (call &&
          is_contained({Intrinsic::is_constant, Intrinsic::objectsize}, call->getIntrinsicID()));
}

void mergeTests(Function &function, FunctionAnalysisManager &analyses) {
  FunctionPassManager passes;
  for (int round = 0; round < 2; round++) {
    passes.addPass(EarlyCSEPass());
    passes.addPass(SimplifyCFGPass());
    passes.addPass(InstCombinePass());
  }
  passes.addPass(SimplifyCFGPass());
  passes.run(function, analyses);
  analyses.clear(function, function.getName());
}

} // namespace

// The question is put to LLVM, about a copy of the function that has no probes.
void eraseImpossibleCalls(Function &function, FunctionAnalysisManager &analyses) {
  if (function.isDeclaration() || function.hasOptNone())
    return;
  const TargetLibraryInfo &library = analyses.getResult<TargetLibraryAnalysis>(function);
  SmallVector<CallBase *> calls;
  for (Instruction &at : instructions(function))
    if (auto *call = dyn_cast<CallBase>(&at); call && mayBeAssertion(*call, library))
      calls.push_back(call);
  if (calls.empty() || any_of(instructions(function), mayDifferInCopy))
    return;

  ValueToValueMapTy copies;
  Function *copy = CloneFunction(&function, copies);
  for (Instruction &at : make_early_inc_range(instructions(*copy)))
    if (probeNumber(at) && at.use_empty())
      at.eraseFromParent();
  // LLVM may replace a call by an equal one, so each gets a callee of its own to be known by.
  SmallVector<Function *> standIns;
  for (CallBase *call : calls) {
    standIns.push_back(Function::Create(call->getFunctionType(), GlobalValue::ExternalLinkage,
                                        "__instr_stand_in", function.getParent()));
    standIns.back()->setCallingConv(call->getCallingConv());
    cast<CallBase>(copies[call])->setCalledFunction(standIns.back());
  }
  mergeTests(*copy, analyses);

  for (const auto &[call, standIn] : zip(calls, standIns)) {
    if (!standIn->use_empty())
      continue;
    auto *invoke = dyn_cast<InvokeInst>(call);
    (invoke ? changeToCall(invoke) : call)->eraseFromParent();
  }
  copy->eraseFromParent();
  for (Function *standIn : standIns)
    standIn->eraseFromParent();
  analyses.clear(function, function.getName());
}

} // namespace instr
