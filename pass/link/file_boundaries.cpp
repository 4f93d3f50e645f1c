#include "link/file_boundaries.h"

#include "support/target_features.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/LTO/LTO.h>
#include <llvm/TargetParser/Triple.h>

using namespace llvm;

namespace instr {
namespace {

// Clang marks all C code as not throwing. Yet an exception from a callback, or pthread_exit,
// unwinds through it as long as it has unwind tables, and C++ callers in other files catch that or
// clean up.
void letExceptionsThrough(Module &module) {
  if (any_of(module, [](const Function &function) { return function.hasPersonalityFn(); }))
    return;
  SmallVector<CallInst *> unwinding;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallInst>(&instruction); call && !call->isInlineAsm()) {
        const Function *callee = call->getCalledFunction();
        if (!callee || (callee->isDeclaration() && !callee->doesNotThrow()))
          unwinding.push_back(call);
      }
  while (!unwinding.empty()) {
    CallInst *call = unwinding.pop_back_val();
    Function &caller = *call->getFunction();
    call->removeFnAttr(Attribute::NoUnwind);
    if (!caller.hasUWTable() || !caller.doesNotThrow())
      continue;
    caller.removeFnAttr(Attribute::NoUnwind);
    for (User *user : caller.users())
      if (auto *outer = dyn_cast<CallInst>(user); outer && outer->getCalledFunction() == &caller)
        unwinding.push_back(outer);
  }
}

// Without FMA, x86 rounds a * b + c twice. Inlined into a file that has FMA, it would round once.
void keepTwoRoundings(Function &function) {
  const StringRef features = function.getFnAttribute("target-features").getValueAsString();
  if (!Triple(function.getParent()->getTargetTriple()).isX86() || features.contains("+fma"))
    return;
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *call = dyn_cast<IntrinsicInst>(&instruction);
    if (!call || call->getIntrinsicID() != Intrinsic::fmuladd)
      continue;
    IRBuilder<> builder(call);
    builder.setFastMathFlags(call->getFastMathFlags());
    Value *product = builder.CreateFMul(call->getArgOperand(0), call->getArgOperand(1));
    call->replaceAllUsesWith(builder.CreateFAdd(product, call->getArgOperand(2)));
    call->eraseFromParent();
  }
}

// LLVM makes up calls of library functions, such as `round` for an intrinsic. If another file's
// static of that name is then in the same module, it gets the call.
void renameNamesakesOfLibrary(Module &module) {
  const Triple target(module.getTargetTriple());
  const TargetLibraryInfoImpl library(target);
  StringSet<> runtime;
  for (const char *name : lto::LTO::getRuntimeLibcallSymbols(target))
    if (name)
      runtime.insert(name);
  for (GlobalValue &value : module.global_values())
    if (LibFunc known{};
        value.hasLocalLinkage() && value.hasName() &&
        (runtime.contains(value.getName()) || library.getLibFunc(value.getName(), known)))
      value.setName(value.getName() + ".static");
}

} // namespace

void keepBehaviourUnderLto(Module &module) {
  letExceptionsThrough(module);
  renameNamesakesOfLibrary(module);
  for (Function &function : module)
    keepTwoRoundings(function);
  // A program can replace a function that a shared library exports, for calls from the library's
  // other files too. With this flag LLVM does not inline such a function.
  if (mayBeSharedLibrary(module))
    module.setModuleFlag(Module::Error, "SemanticInterposition", 1U);
}

} // namespace instr
