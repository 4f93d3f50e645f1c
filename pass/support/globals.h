// Helpers for the variables and functions that instr adds to a module.
#ifndef INSTR_SUPPORT_GLOBALS_H
#define INSTR_SUPPORT_GLOBALS_H

#include <llvm/IR/DerivedTypes.h>
#include <llvm/IR/GlobalVariable.h>

namespace instr {

llvm::SmallVector<llvm::Type *, 4> typesOf(llvm::ArrayRef<llvm::Value *> values);

// Declares a function of instr's runtime. None of them throws.
llvm::FunctionCallee declareRuntimeFunction(llvm::Module &module, llvm::StringRef name,
                                            llvm::FunctionType *type);

// Defines a private variable that sanitizers leave alone.
llvm::GlobalVariable *definePrivate(llvm::Module &module, llvm::Constant *value, bool isConstant,
                                    const llvm::Twine &name);

// Keeps sanitizers from padding or checking a variable of ours.
void exemptFromSanitizers(llvm::GlobalVariable &variable);

// Makes the linker keep one copy of `object` in each executable or shared library.
void keepOnePerImage(llvm::GlobalObject &object);

} // namespace instr
#endif
