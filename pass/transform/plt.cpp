#include "transform/plt.h"

#include "support/remark.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

using namespace llvm;

namespace instr {
namespace {

// Another function may be the program's own, and is then best called directly. Or it may come from
// a library that is opened only after the caller's.
bool isInSystemLibrary(const Function &callee, const TargetLibraryInfo &library) {
  LibFunc known{};
  return library.getLibFunc(callee, known) ||
         any_of(ArrayRef<StringRef>{"_ZSt", "_ZNSt", "_ZNKSt", "__cxa_", "__ctype_",
                                    "__dynamic_cast", "__errno_"},
                [&](StringRef prefix) { return callee.getName().starts_with(prefix); });
}

bool canBindEarly(const CallBase &call, const TargetLibraryInfo &library) {
  const Module &module = *call.getModule();
  // The back end turns these into library calls, and has one setting for all the calls that it
  // makes. Only in an executable does the linker check that each of those functions exists.
  if (const auto *memory = dyn_cast<MemIntrinsic>(&call))
    return !isa<Constant>(memory->getLength()) && module.getPIELevel() != PIELevel::Default &&
           !module.getRtLibUseGOT();
  const Function *callee = call.getCalledFunction();
  return callee && callee->isDeclaration() && !callee->isDSOLocal() &&
         !callee->hasExternalWeakLinkage() && !callee->hasFnAttribute(Attribute::NonLazyBind) &&
         isInSystemLibrary(*callee, library);
}

} // namespace

void bypassPlt(Function &function, FunctionAnalysisManager &analyses, uint64_t minCount) {
  const Triple target(function.getParent()->getTargetTriple());
  if (target.getArch() != Triple::x86_64 || !target.isOSBinFormatELF())
    return;
  for (Instruction &instruction : instructions(function)) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    if (!call || !canBindEarly(*call, analyses.getResult<TargetLibraryAnalysis>(function)))
      continue;
    const auto &counts = analyses.getResult<BlockFrequencyAnalysis>(function);
    const uint64_t count = counts.getBlockProfileCount(call->getParent()).value_or(0);
    if (count < minCount)
      continue;
    Function &callee = *call->getCalledFunction();
    const StringRef name = callee.getName();
    remark(*call, "plt", "{0} was called an estimated {1} times, and needs no PLT entry",
           callee.isIntrinsic() ? name.split('.').second.split('.').first : name, Times{count});
    if (callee.isIntrinsic())
      function.getParent()->setRtLibUseGOT();
    else
      callee.addFnAttr(Attribute::NonLazyBind);
  }
}

} // namespace instr
