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
constexpr unsigned DeepBindBit = 3;  // RTLD_DEEPBIND
constexpr unsigned SetSeccomp = 22;  // PR_SET_SECCOMP
constexpr unsigned NoNewPrivs = 38;  // PR_SET_NO_NEW_PRIVS, which comes before a filter
constexpr unsigned DataLimit = 2;    // RLIMIT_DATA
constexpr unsigned AddressLimit = 9; // RLIMIT_AS

bool opensOrdinarily(const CallBase &call) {
  return call.arg_size() == 2 && call.getArgOperand(1)->getType()->isIntegerTy(32) &&
         computeKnownBits(call.getArgOperand(1), call.getDataLayout()).Zero[DeepBindBit];
}

// Tests that an argument is a constant, and neither of two.
auto avoids(unsigned argument, unsigned first, unsigned second) {
  return [=](const CallBase &call) {
    const auto *value =
        argument < call.arg_size() ? dyn_cast<ConstantInt>(call.getArgOperand(argument)) : nullptr;
    return value && !value->equalsInt(first) && !value->equalsInt(second);
  };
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
  markIfHarmless(module, "prctl", avoids(0, SetSeccomp, NoNewPrivs));
  for (const StringRef name : {"setrlimit", "setrlimit64", "prlimit", "prlimit64"})
    markIfHarmless(module, name, avoids(name.starts_with("pr") ? 1 : 0, DataLimit, AddressLimit));
}

} // namespace instr
