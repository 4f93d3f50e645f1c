#include "transform/forward_to_clone.h"

#include "annotate/context_clones.h"
#include "annotate/weights.h"
#include "support/allocas.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InlineAsm.h>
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

bool isUsualConvention(CallingConv::ID convention, const AttributeList &attributes) {
  return is_contained({CallingConv::C, CallingConv::Fast}, convention) &&
         !attributes.hasFnAttr("no_caller_saved_registers") && !attributes.hasFnAttr("interrupt");
}

// An empty asm is only a barrier to the optimiser.
bool hasAssemblyCode(const CallBase &call) {
  const auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand());
  return assembly && !assembly->getAsmString().empty();
}

// Whether the instruction could tell that it runs in a clone, one call further down.
bool dependsOnFrame(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call && (call->isMustTailCall() || hasAssemblyCode(*call) || call->isConvergent() ||
                  call->hasFnAttr(Attribute::ReturnsTwice) ||
                  is_contained({Intrinsic::returnaddress, Intrinsic::addressofreturnaddress,
                                Intrinsic::frameaddress, Intrinsic::sponentry,
                                Intrinsic::eh_dwarf_cfa, Intrinsic::eh_return_i32,
                                Intrinsic::eh_return_i64, Intrinsic::eh_sjlj_setjmp},
                               call->getIntrinsicID()));
}

void setLocationToStart(IRBuilder<> &builder, const Function &function) {
  if (DISubprogram *program = function.getSubprogram())
    builder.SetCurrentDebugLocation(
        DILocation::get(function.getContext(), program->getLine(), 0, program));
}

// Replaces `end` with `return clone(arguments)`.
CallInst *returnFromClone(Instruction &end, Function &clone) {
  Function &function = *end.getFunction();
  IRBuilder<> builder(&end);
  setLocationToStart(builder, function);
  CallInst *call =
      builder.CreateCall(&clone, SmallVector<Value *>(make_pointer_range(function.args())));
  call->setCallingConv(clone.getCallingConv());
  call->setAttributes(clone.getAttributes().removeFnAttributes(function.getContext()));
  if (function.hasFnAttribute(Attribute::StrictFP))
    call->addFnAttr(Attribute::StrictFP);
  call->setTailCall();
  call->getType()->isVoidTy() ? builder.CreateRetVoid() : builder.CreateRet(call);
  end.eraseFromParent();
  return call;
}

} // namespace

bool hasUsualConvention(const Function &function) {
  return isUsualConvention(function.getCallingConv(), function.getAttributes());
}

bool hasUsualConvention(const CallBase &call) {
  return isUsualConvention(call.getCallingConv(), call.getAttributes()) &&
         (!call.getCalledFunction() || hasUsualConvention(*call.getCalledFunction()));
}

// A program that names a function's section may copy or unmap that section alone.
bool canDispatch(Function &function) {
  return hasUsualConvention(function) && !function.isVarArg() && !function.hasSection() &&
         !function.hasAvailableExternallyLinkage() &&
         !function.getFnAttribute("disable-tail-calls").getValueAsBool() &&
         !function.hasFnAttribute(Attribute::SanitizeAddress) && canDuplicate(function) &&
         none_of(
             function.args(),
             [](const Argument &argument) { return argument.hasPassPointeeByValueCopyAttr(); }) &&
         none_of(instructions(function), dependsOnFrame);
}

// Unless the call becomes a jump, the function's frame stays on the stack under the clone's, so it
// must be small.
bool canForward(Function &function) {
  return frameSize(function) <= MaxForwardedFrame && canDispatch(function) && canClone(function);
}

void dispatch(Function &function, RunTimeTest test, Function &whenTrue, Function &whenFalse) {
  for (BasicBlock &block : function)
    block.dropAllReferences();
  while (!function.empty())
    function.back().eraseFromParent();
  Instruction *end =
      IRBuilder<>(BasicBlock::Create(function.getContext(), "", &function)).CreateUnreachable();
  for (CallInst *jump : {forwardIf(function, whenTrue, test), returnFromClone(*end, whenFalse)}) {
    jump->setTailCallKind(CallInst::TCK_MustTail);
    jump->setIsNoInline();
  }
}

CallInst *forwardIf(Function &function, Function &clone, RunTimeTest test) {
  IRBuilder<> builder(hoistFixedAllocas(function));
  setLocationToStart(builder, function);
  Value *condition = test(builder);
  BasicBlock *head = builder.GetInsertBlock();
  Instruction *end =
      SplitBlockAndInsertIfThen(condition, builder.GetInsertPoint(), /*Unreachable=*/true);
  // These weights keep the other way warm enough to be optimised for speed.
  setCounts(*head->getTerminator(), {9, 1});
  return returnFromClone(*end, clone);
}

} // namespace instr
