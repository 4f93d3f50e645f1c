#include "forward.h"

#include "contexts.h"
#include "weights.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace instr {
namespace {

constexpr uint64_t MaxForwardedFrame = 1024;

uint64_t frameSize(const Function &function) {
  uint64_t size = 0;
  for (const Instruction &instruction : function.getEntryBlock())
    if (const auto *variable = dyn_cast<AllocaInst>(&instruction))
      size += variable->getAllocationSize(function.getDataLayout())
                  .value_or(TypeSize::getFixed(MaxForwardedFrame + 1))
                  .getKnownMinValue();
  return size;
}

// A fixed-size variable outside the entry block would be allocated at run time.
Instruction *afterVariables(BasicBlock &entry) {
  Instruction *start = &*entry.getFirstNonPHIOrDbgOrAlloca();
  for (Instruction &instruction :
       make_early_inc_range(make_range(start->getIterator(), entry.end())))
    if (auto *variable = dyn_cast<AllocaInst>(&instruction); variable && variable->isStaticAlloca())
      variable->moveBefore(entry, start->getIterator());
  return start;
}

} // namespace

// The function's frame stays on the stack under its clone's, unless the call becomes a jump.
bool canForward(Function &function) {
  return !function.isVarArg() && !function.hasAvailableExternallyLinkage() &&
         !function.getFnAttribute("disable-tail-calls").getValueAsBool() &&
         !function.hasFnAttribute(Attribute::SanitizeAddress) &&
         frameSize(function) <= MaxForwardedFrame && canClone(function) &&
         none_of(
             function.args(),
             [](const Argument &argument) { return argument.hasPassPointeeByValueCopyAttr(); }) &&
         none_of(instructions(function), [](const Instruction &instruction) {
           const auto *call = dyn_cast<CallBase>(&instruction);
           return call && (call->isMustTailCall() || call->isInlineAsm() ||
                           is_contained({Intrinsic::returnaddress, Intrinsic::frameaddress},
                                        call->getIntrinsicID()));
         });
}

CallInst *forwardIf(Function &function, Function &clone,
                    function_ref<Value *(IRBuilder<> &)> test) {
  IRBuilder<> builder(afterVariables(function.getEntryBlock()));
  DebugLoc location;
  if (DISubprogram *program = function.getSubprogram())
    location = DILocation::get(function.getContext(), program->getLine(), 0, program);
  builder.SetCurrentDebugLocation(location);
  Value *condition = test(builder);
  BasicBlock *head = builder.GetInsertBlock();
  Instruction *end =
      SplitBlockAndInsertIfThen(condition, builder.GetInsertPoint(), /*Unreachable=*/true);
  // The general version stays warm enough to be optimised for speed.
  setCounts(*head->getTerminator(), {9, 1});
  builder.SetInsertPoint(end);
  builder.SetCurrentDebugLocation(location);
  CallInst *call =
      builder.CreateCall(&clone, SmallVector<Value *>(make_pointer_range(function.args())));
  call->setCallingConv(clone.getCallingConv());
  call->setAttributes(clone.getAttributes().removeFnAttributes(function.getContext()));
  call->setTailCall();
  call->getType()->isVoidTy() ? builder.CreateRetVoid() : builder.CreateRet(call);
  end->eraseFromParent();
  return call;
}

} // namespace instr
