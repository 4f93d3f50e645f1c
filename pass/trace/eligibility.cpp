#include "trace/eligibility.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace instr {
namespace {

bool isOwnName(StringRef name) {
  return name.starts_with("__instr_") || name.starts_with("__profile_");
}

// Finds the ifunc resolvers and all that they call. These cannot be instrumented: they run before
// relocation has finished, and in a static program before there is a thread pointer.
SmallPtrSet<const Function *, 4> resolversAndCallees(Module &module) {
  SmallPtrSet<const Function *, 4> found;
  SmallVector<const Function *> pending;
  for (const GlobalIFunc &indirect : module.ifuncs())
    pending.push_back(indirect.getResolverFunction());
  while (!pending.empty())
    if (const Function *function = pending.pop_back_val();
        function && found.insert(function).second)
      for (const Instruction &instruction : instructions(*function))
        if (const auto *call = dyn_cast<CallBase>(&instruction))
          pending.push_back(call->getCalledFunction());
  return found;
}

} // namespace

std::vector<Instruction *> programInstructions(ArrayRef<BasicBlock *> blocks) {
  std::vector<Instruction *> found;
  for (BasicBlock *block : blocks)
    for (Instruction &instruction : *block) {
      const auto *call = dyn_cast<CallBase>(&instruction);
      if (!instruction.hasMetadata(LLVMContext::MD_nosanitize) &&
          !(call && isOwnName(call->getCalledOperand()->getName())))
        found.push_back(&instruction);
    }
  return found;
}

bool isRealCall(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call && !call->isInlineAsm() && call->getIntrinsicID() == Intrinsic::not_intrinsic;
}

std::vector<Function *> claimFunctions(Module &module) {
  const auto early = resolversAndCallees(module);
  std::vector<Function *> claimed;
  for (Function &function : module) {
    if (function.isDeclarationForLinker() || isOwnName(function.getName()) ||
        early.contains(&function) || function.hasFnAttribute(Attribute::Naked) ||
        function.hasFnAttribute(Attribute::NoProfile) || function.isPresplitCoroutine() ||
        function.getCallingConv() == CallingConv::X86_INTR)
      continue;
    claimed.push_back(&function);
    function.removeFnAttr(Attribute::Memory);
    function.removeFnAttr(Attribute::Speculatable);
    for (User *user : function.users())
      if (auto *call = dyn_cast<CallBase>(user))
        call->removeFnAttr(Attribute::Memory);
  }
  return claimed;
}

} // namespace instr
