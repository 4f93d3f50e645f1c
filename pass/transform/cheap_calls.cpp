#include "transform/cheap_calls.h"

#include "support/remark.h"
#include "support/tail_position.h"
#include "transform/forward_to_clone.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

using namespace llvm;

namespace instr {
namespace {

// A caller must run this many times for each call, to pay for saving and restoring the registers.
constexpr uint64_t MinCallerRuns = 32;

bool isX86_64Elf(const Function &function) {
  const Triple target(function.getParent()->getTargetTriple());
  return target.getArch() == Triple::x86_64 && target.isOSBinFormatELF();
}

bool mayBecomeJump(CallInst &call) {
  const std::optional<ReturnPath> path = pathToReturn(call, [](const Instruction &instruction) {
    return !instruction.mayReadOrWriteMemory() || isa<IntrinsicInst>(instruction);
  });
  return path && (path->returnsResult() || !call.use_empty());
}

// A call that may become a jump would stop being one, since the conventions would differ. And the
// unwinder restores only the registers that the usual convention preserves.
bool canChangeConvention(const Function &function) {
  const auto isOrdinaryCall = [&](const Use &use) {
    auto *call = dyn_cast<CallInst>(use.getUser());
    return call && call->isCallee(&use) && call->getFunctionType() == function.getFunctionType() &&
           !mayBecomeJump(*call);
  };
  return function.hasLocalLinkage() && hasUsualConvention(function) && !function.isVarArg() &&
         function.doesNotThrow() && !function.doesNotReturn() &&
         !function.hasFnAttribute(Attribute::Naked) && !function.callsFunctionThatReturnsTwice() &&
         all_of(function.uses(), isOrdinaryCall) && none_of(function, [](const BasicBlock &block) {
           return block.getTerminatingMustTailCall();
         });
}

} // namespace

void bypassPlt(Function &function, FunctionAnalysisManager &analyses, uint64_t hotCount) {
  if (!isX86_64Elf(function))
    return;
  for (Instruction &instruction : instructions(function)) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    Function *callee = call ? call->getCalledFunction() : nullptr;
    if (!callee || !callee->isDeclaration() || callee->isIntrinsic() || callee->isDSOLocal() ||
        callee->hasExternalWeakLinkage() || callee->hasFnAttribute(Attribute::NonLazyBind))
      continue;
    const auto &counts = analyses.getResult<BlockFrequencyAnalysis>(function);
    if (const uint64_t count = counts.getBlockProfileCount(call->getParent()).value_or(0);
        count >= hotCount) {
      remark(*call, "plt", "{0} was called about {1} times, and needs no PLT entry",
             callee->getName(), count);
      callee->addFnAttr(Attribute::NonLazyBind);
    }
  }
}

void preserveRegistersIfRare(Function &function, FunctionAnalysisManager &analyses,
                             uint64_t hotCount) {
  if (!isX86_64Elf(function) || !function.getEntryCount() || !canChangeConvention(function))
    return;
  uint64_t calls = 0;
  uint64_t callerRuns = 0;
  for (User *user : function.users()) {
    BasicBlock *block = cast<Instruction>(user)->getParent();
    Function &caller = *block->getParent();
    if (!caller.getEntryCount())
      return;
    const auto &counts = analyses.getResult<BlockFrequencyAnalysis>(caller);
    calls = SaturatingAdd(calls, counts.getBlockProfileCount(block).value_or(0));
    callerRuns = std::max(callerRuns, caller.getEntryCount()->getCount());
  }
  if (callerRuns < hotCount || callerRuns / MinCallerRuns < calls)
    return;
  remark(function.getEntryBlock().back(), "cold-calls",
         "it keeps its callers' registers, as it ran {0} times and one of them {1} times", calls,
         callerRuns);
  function.setCallingConv(CallingConv::PreserveMost);
  for (User *user : function.users())
    cast<CallInst>(user)->setCallingConv(CallingConv::PreserveMost);
}

} // namespace instr
