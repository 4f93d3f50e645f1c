#include "trace/module.h"

#include "trace/builder.h"

using namespace llvm;

namespace instr {
namespace {

// Defines the wrapper through which traced code asks the runtime for buffer space. It preserves
// most registers, so that the code around these rare calls need not save them.
Function *defineReserve(Module &module, GlobalVariable *thread) {
  LLVMContext &context = module.getContext();
  Type *word = module.getDataLayout().getIntPtrType(context);
  Function *thunk = Function::createWithDefaultAttr(FunctionType::get(word, word, false),
                                                    GlobalValue::LinkOnceODRLinkage, 0,
                                                    "__instr_trace_reserve_thunk", &module);
  keepOnePerImage(*thunk);
  for (const auto attribute : {Attribute::NoUnwind, Attribute::NoInline, Attribute::Cold,
                               Attribute::DisableSanitizerInstrumentation})
    thunk->addFnAttr(attribute);
  if (word->isIntegerTy(64))
    thunk->setCallingConv(CallingConv::PreserveMost);
  ReturnInst *exit =
      IRBuilder<>(BasicBlock::Create(context, "", thunk)).CreateRet(thunk->getArg(0));
  OwnBuilder builder(exit);
  exit->setOperand(
      0, builder.callRuntime("__instr_trace_reserve", word,
                             {builder.CreateThreadLocalAddress(thread), thunk->getArg(0)}));
  return thunk;
}

} // namespace

Tracing::Tracing(Module &module, Compilation &compilation, size_t functionCount)
    : options(compilation.options()), sites(module, compilation),
      switches(defineData(module,
                          Constant::getNullValue(ArrayType::get(
                              Type::getInt8Ty(module.getContext()), 2 * functionCount)),
                          false)),
      thread(threadPointer(module, "__instr_trace_thread", sizeof(instr_trace_thread))),
      reserve(defineReserve(module, thread)) {
  SmallVector<const Function *> pending{module.getFunction("instr_trace_start"),
                                        module.getFunction("instr_trace_stop")};
  while (!pending.empty())
    if (const Function *callee = pending.pop_back_val(); callee && switchers.insert(callee).second)
      for (const User *user : callee->users())
        if (const auto *call = dyn_cast<CallBase>(user))
          pending.push_back(call->getFunction());
}

} // namespace instr
