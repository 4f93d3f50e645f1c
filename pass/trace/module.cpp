#include "trace/module.h"

#include "trace/builder.h"

using namespace llvm;

namespace instr {

Tracing::Tracing(Module &module, Compilation &compilation, size_t functionCount)
    : options(compilation.options()), sites(module, compilation),
      switches(defineData(module,
                          Constant::getNullValue(ArrayType::get(
                              Type::getInt8Ty(module.getContext()), 2 * functionCount)),
                          false)),
      thread(threadPointer(module, "__instr_trace_thread", sizeof(instr_trace_thread))) {
  SmallVector<const Function *> pending{module.getFunction("instr_trace_start"),
                                        module.getFunction("instr_trace_stop")};
  while (!pending.empty())
    if (const Function *callee = pending.pop_back_val(); callee && switchers.insert(callee).second)
      for (const User *user : callee->users())
        if (const auto *call = dyn_cast<CallBase>(user))
          pending.push_back(call->getFunction());
}

} // namespace instr
