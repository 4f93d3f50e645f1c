#ifndef INSTR_SITES_FIRST_BYTES_H
#define INSTR_SITES_FIRST_BYTES_H

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace instr {

// The difference between the first bytes that a call of strcmp, memcmp or the like will compare, or
// 0 if it compares none. Reads nothing that the call would not.
inline llvm::Value *firstByteDifference(llvm::IRBuilder<> &builder, llvm::CallBase &call) {
  llvm::Value *any =
      call.arg_size() == 3 ? builder.CreateIsNotNull(call.getArgOperand(2)) : builder.getTrue();
  const auto firstByte = [&](llvm::Value *text) {
    if (any != builder.getTrue()) {
      llvm::Module &module = *call.getModule();
      llvm::Value *empty = module.getNamedGlobal("__instr_empty");
      text = builder.CreateSelect(any, text,
                                  empty ? empty : builder.CreateGlobalString("", "__instr_empty"));
    }
    return builder.CreateZExt(builder.CreateLoad(builder.getInt8Ty(), text), call.getType());
  };
  llvm::Value *left = firstByte(call.getArgOperand(0));
  return builder.CreateSub(left, firstByte(call.getArgOperand(1)));
}

} // namespace instr
#endif
