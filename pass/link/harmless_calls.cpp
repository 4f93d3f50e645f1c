#include "link/harmless_calls.h"

#include "abi/allocator_abi.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace instr {
namespace {

// These are Linux's numbers, whatever the host is.
constexpr unsigned DeepBindBit = 3; // RTLD_DEEPBIND
constexpr unsigned SetSeccomp = 22; // PR_SET_SECCOMP
constexpr unsigned NoNewPrivs = 38; // PR_SET_NO_NEW_PRIVS, which comes before a filter

bool opensOrdinarily(const CallBase &call) {
  return call.arg_size() == 2 && call.getArgOperand(1)->getType()->isIntegerTy(32) &&
         computeKnownBits(call.getArgOperand(1), call.getDataLayout()).Zero[DeepBindBit];
}

bool leavesSystemCallsAlone(const CallBase &call) {
  const auto *option = call.arg_empty() ? nullptr : dyn_cast<ConstantInt>(call.getArgOperand(0));
  return option && !option->equalsInt(SetSeccomp) && !option->equalsInt(NoNewPrivs);
}

void markIfHarmless(Module &module, StringRef name,
                    function_ref<bool(const CallBase &)> isHarmless) {
  const Function *function = module.getFunction(name);
  if (!function || function->use_empty() || !all_of(function->uses(), [&](const Use &use) {
        const auto *call = dyn_cast<CallBase>(use.getUser());
        return call && call->isCallee(&use) && isHarmless(*call);
      }))
    return;
  Constant *byte = ConstantInt::getFalse(module.getContext());
  appendToCompilerUsed(module, new GlobalVariable(module, byte->getType(), /*isConstant=*/true,
                                                  GlobalValue::InternalLinkage, byte,
                                                  INSTR_HARMLESS_PREFIX + name));
}

} // namespace

void markHarmlessCalls(Module &module) {
  if (!Triple(module.getTargetTriple()).isOSLinux())
    return;
  markIfHarmless(module, "dlopen", opensOrdinarily);
  markIfHarmless(module, "prctl", leavesSystemCallsAlone);
}

} // namespace instr
