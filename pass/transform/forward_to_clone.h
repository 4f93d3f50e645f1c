// Sends a function's calls on to clones of it.
#ifndef INSTR_TRANSFORM_FORWARD_TO_CLONE_H
#define INSTR_TRANSFORM_FORWARD_TO_CLONE_H

#include <llvm/IR/IRBuilder.h>

namespace instr {

// Whether a function or call passes values and saves registers as C functions usually do.
bool hasUsualConvention(const llvm::Function &function);
bool hasUsualConvention(const llvm::CallBase &call);

using RunTimeTest = llvm::function_ref<llvm::Value *(llvm::IRBuilder<> &)>;

// Whether `dispatch`, or `forwardIf`, can be applied without the program's noticing.
bool canDispatch(llvm::Function &function);
bool canForward(llvm::Function &function);

// Replaces the function's body with a jump to one of two clones of it.
void dispatch(llvm::Function &function, RunTimeTest test, llvm::Function &whenTrue,
              llvm::Function &whenFalse);

// Makes the function begin with `if (test) return clone(arguments)`, and returns that call.
llvm::CallInst *forwardIf(llvm::Function &function, llvm::Function &clone, RunTimeTest test);

} // namespace instr
#endif
