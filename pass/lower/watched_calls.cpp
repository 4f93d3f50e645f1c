#include "lower/watched_calls.h"

#include "support/globals.h"

#include "abi/watched_calls.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace instr {
namespace {

constexpr unsigned WatchedArguments = 4;

// A program may have a function of its own with one of these names, so the parameters must fit too.
struct WatchedFunction {
  StringLiteral name;
  StringLiteral parameters;
  instr_watched_call kind;
};

#define WATCHED_ROW(name, parameters, kind) {#name, parameters, kind},
constexpr WatchedFunction WatchedFunctions[] = {{"seccomp_load", "p", INSTR_CALL_SECCOMP_LOAD},
                                                {"capng_change_id", "iii", INSTR_CALL_SET_USER},
                                                {"execl", "pp.", INSTR_CALL_EXEC},
                                                {"execle", "pp.", INSTR_CALL_EXEC},
                                                {"execlp", "pp.", INSTR_CALL_EXEC},
                                                INSTR_FILTER_CALLS(WATCHED_ROW)
                                                    INSTR_OTHER_WATCHED_CALLS(WATCHED_ROW)};

std::string spellParameters(const FunctionType &type) {
  std::string letters;
  for (const Type *parameter : type.params())
    if (parameter->isPointerTy())
      letters += 'p';
    else
      letters += parameter->isIntegerTy() ? 'i' : '?';
  return type.isVarArg() ? letters + '.' : letters;
}

bool callsLibraryFunction(const CallBase &call, StringRef name, StringRef parameters) {
  const Function *callee = call.getCalledFunction();
  return callee && callee->isDeclaration() && callee->getName() == name &&
         spellParameters(*callee->getFunctionType()) == parameters;
}

bool makesSystemCall(const CallBase &call) {
  const auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand());
  if (!assembly || !isa<CallInst>(call) || call.getFunction()->hasFnAttribute(Attribute::Naked))
    return false;
  const StringRef code = assembly->getAsmString();
  return code.contains("syscall") || code.contains("int $$0x80") || code.contains("svc");
}

// Whether a thread may wait for long in the call. It does no harm if the callee is something else.
bool mayBlock(const CallBase &call) {
  static const StringSet<> names{"accept",
                                 "accept4",
                                 "clock_nanosleep",
                                 "cnd_timedwait",
                                 "cnd_wait",
                                 "epoll_pwait",
                                 "epoll_wait",
                                 "nanosleep",
                                 "pause",
                                 "poll",
                                 "ppoll",
                                 "pselect",
                                 "pthread_barrier_wait",
                                 "pthread_cond_clockwait",
                                 "pthread_cond_timedwait",
                                 "pthread_cond_wait",
                                 "pthread_join",
                                 "read",
                                 "recv",
                                 "recvfrom",
                                 "recvmsg",
                                 "select",
                                 "sem_clockwait",
                                 "sem_timedwait",
                                 "sem_wait",
                                 "sleep",
                                 "thrd_sleep",
                                 "usleep",
                                 "_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE"};
  const Function *callee = call.getCalledFunction();
  return callee && callee->isDeclaration() && names.contains(callee->getName());
}

class CallWatcher {
public:
  CallWatcher(Module &module, GlobalVariable *image)
      : module(module), image(image), builder(module.getContext()),
        word(builder.getIntPtrTy(module.getDataLayout())) {}

  void watch(CallBase &call) {
    if (callsLibraryFunction(call, "dlclose", "p") || callsLibraryFunction(call, "_Fork", "")) {
      insertAfter(call);
      callRuntime("__instr_resync", builder.getVoidTy(), {});
    } else if (callsLibraryFunction(call, "clone", "ppip.")) {
      call.setCalledFunction(
          declareRuntimeFunction(module, "__instr_clone", call.getFunctionType()));
    } else if (image && mayBlock(call)) {
      builder.SetInsertPoint(&call);
      Value *bias = callRuntime("__instr_park", word, image);
      insertAfter(call);
      callRuntime("__instr_unpark", builder.getVoidTy(), {image, bias});
    } else if (makesSystemCall(call)) {
      insertAfter(call);
      callRuntime("__instr_after_call", builder.getVoidTy(), {toWord(nullptr), toWord(nullptr)});
    } else {
      for (const WatchedFunction &function : WatchedFunctions)
        if (callsLibraryFunction(call, function.name, function.parameters))
          bracket(call, function.kind);
    }
  }

private:
  void bracket(CallBase &call, instr_watched_call kind) {
    builder.SetInsertPoint(&call);
    SmallVector<Value *, WatchedArguments + 1> arguments{ConstantInt::get(word, kind)};
    for (unsigned i = 0; i < WatchedArguments; i++)
      arguments.push_back(toWord(i < call.arg_size() ? call.getArgOperand(i) : nullptr));
    Value *token = callRuntime("__instr_before_call", word, arguments);
    insertAfter(call);
    callRuntime("__instr_after_call", builder.getVoidTy(), {token, toWord(&call)});
  }

  void insertAfter(CallBase &call) {
    if (auto *invoke = dyn_cast<InvokeInst>(&call)) {
      SplitCriticalEdge(invoke, 0);
      builder.SetInsertPoint(invoke->getNormalDest()->getFirstInsertionPt());
    } else {
      builder.SetInsertPoint(call.getNextNode());
    }
    builder.SetCurrentDebugLocation(call.getDebugLoc());
  }

  Value *toWord(Value *value) {
    if (value && value->getType()->isPointerTy())
      return builder.CreatePtrToInt(value, word);
    if (value && value->getType()->isIntegerTy())
      return builder.CreateSExtOrTrunc(value, word);
    return ConstantInt::get(word, 0);
  }

  Value *callRuntime(StringRef name, Type *result, ArrayRef<Value *> arguments) {
    return builder.CreateCall(
        declareRuntimeFunction(module, name, FunctionType::get(result, typesOf(arguments), false)),
        arguments);
  }

  Module &module;
  GlobalVariable *const image;
  IRBuilder<> builder;
  IntegerType *const word;
};

} // namespace

void watchCalls(Module &module, GlobalVariable *image) {
  std::vector<CallBase *> calls;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&instruction); call && !call->isMustTailCall())
        calls.push_back(call);
  CallWatcher watcher(module, image);
  for (CallBase *call : calls)
    watcher.watch(*call);
}

} // namespace instr
