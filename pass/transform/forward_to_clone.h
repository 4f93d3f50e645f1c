// Sends some of a function's calls on to a clone of it.
#ifndef INSTR_TRANSFORM_FORWARD_TO_CLONE_H
#define INSTR_TRANSFORM_FORWARD_TO_CLONE_H

#include <llvm/IR/IRBuilder.h>

namespace instr {

// Whether a function or call passes values and saves registers as C functions usually do.
bool hasUsualConvention(const llvm::Function &function);
bool hasUsualConvention(const llvm::CallBase &call);

// Whether the function can hand a call on to its clone without the program's noticing.
bool canForward(llvm::Function &function);

// Makes the function begin with `if (test) return clone(arguments)`, and returns that call.
llvm::CallInst *forwardIf(llvm::Function &function, llvm::Function &clone,
                          llvm::function_ref<llvm::Value *(llvm::IRBuilder<> &)> test);

} // namespace instr
#endif
