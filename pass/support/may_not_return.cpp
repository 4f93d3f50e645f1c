#include "support/may_not_return.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace instr {
namespace {

// A volatile access through a pointer is how a program faults on purpose.
bool mayFault(const Instruction &instruction) {
  const Value *address = getLoadStorePointerOperand(&instruction);
  return address && instruction.isVolatile() &&
         !isa<GlobalVariable, AllocaInst>(getUnderlyingObject(address));
}

// Whether inline assembly may be a system call or a context switch. Both clobber memory. So does a
// compiler barrier, but that has no instructions.
bool mayLeave(const InlineAsm &code) {
  return code.hasSideEffects() && !StringRef(code.getAsmString()).empty() &&
         StringRef(code.getConstraintString()).contains("~{memory}");
}

bool isCoroutineBoundary(const CallBase &call) {
  switch (call.getIntrinsicID()) {
  case Intrinsic::coro_suspend:
  case Intrinsic::coro_end:
  case Intrinsic::coro_await_suspend_void:
  case Intrinsic::coro_await_suspend_bool:
  case Intrinsic::coro_await_suspend_handle:
  case Intrinsic::coro_resume:
  case Intrinsic::coro_destroy:
    return true;
  default:
    return false;
  }
}

// Whether the function has no return, or may be polling. A thread can still be in such a function
// when the program ends.
bool mayNeverEnd(const Function &function) {
  bool returns = false;
  for (const Instruction &instruction : instructions(function)) {
    if (isa<LoadInst>(instruction) && (instruction.isVolatile() || instruction.isAtomic()))
      return true;
    returns |= isa<ReturnInst>(instruction);
  }
  return !returns;
}

} // namespace

bool mayStop(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  if (!call)
    return mayFault(instruction);
  if (const auto *code = dyn_cast<InlineAsm>(call->getCalledOperand()))
    return mayLeave(*code);
  if (call->doesNotReturn() || call->hasFnAttr(Attribute::ReturnsTwice) ||
      call->getIntrinsicID() == Intrinsic::eh_sjlj_setjmp || isCoroutineBoundary(*call))
    return true;
  // Many target intrinsics are not marked willreturn, though they are single instructions.
  if (isa<IntrinsicInst>(call))
    return false;
  return !call->willReturn() || !call->doesNotThrow();
}

const Function *definedCallee(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  return callee && !callee->isDeclaration() && !callee->isInterposable() &&
                 !callee->hasFnAttribute(Attribute::Naked)
             ? callee
             : nullptr;
}

// The analysis is optimistic: a function returns unless it can reach something that may stop. So
// recursion alone does not count as stopping.
MayNotReturn::MayNotReturn(const Module &module) {
  DenseMap<const Function *, SmallVector<const Function *, 4>> callers;
  SmallVector<const Function *> stopping;
  for (const Function &function : module) {
    bool stops = function.isPresplitCoroutine() || mayNeverEnd(function);
    for (const Instruction &instruction : instructions(function)) {
      if (const Function *callee = definedCallee(instruction))
        callers[callee].push_back(&function);
      else
        stops |= instr::mayStop(instruction) || isa<ResumeInst>(instruction);
    }
    if (stops)
      stopping.push_back(&function);
    else
      returning.insert(&function);
  }
  while (!stopping.empty())
    for (const Function *caller : callers.lookup(stopping.pop_back_val()))
      if (returning.erase(caller))
        stopping.push_back(caller);
}

bool MayNotReturn::mayStop(const Instruction &instruction) const {
  if (const Function *callee = definedCallee(instruction))
    return !returning.contains(callee);
  return instr::mayStop(instruction);
}

} // namespace instr
