// What a module must define for the runtime, as abi/counters_abi.h specifies it.
#ifndef INSTR_LOWER_RUNTIME_INTERFACE_H
#define INSTR_LOWER_RUNTIME_INTERFACE_H

#include "instrument/instrumentation_state.h"
#include "support/globals.h"

#include <llvm/IR/IRBuilder.h>

namespace instr {

// The definitions that all modules of an executable or library share; the linker keeps one of each.
class RuntimeInterface {
public:
  explicit RuntimeInterface(llvm::Module &module);

  llvm::GlobalVariable *descriptor() const { return image; }
  llvm::Value *loadBias(llvm::IRBuilder<> &builder) const;
  llvm::Value *loadBiased(llvm::IRBuilder<> &builder, llvm::Constant *address) const;
  llvm::Value *loadTargetSalt(llvm::IRBuilder<> &builder) const;

  // Calls the runtime through a thunk that preserves registers, so that the fast path saves none. A
  // callee that takes the image may reach libc, and so may change vector registers too.
  void callThunk(llvm::IRBuilder<> &builder, llvm::StringRef callee,
                 llvm::ArrayRef<llvm::Value *> arguments, bool passImage = false);

  // Makes ifunc resolvers safe to run early, and tells the runtime of the calls that affect it.
  void addRuntimeHooks();

  llvm::FunctionCallee runtime(llvm::StringRef name, llvm::ArrayRef<llvm::Value *> arguments);

private:
  llvm::Function *define(llvm::StringRef name, llvm::FunctionType *type);
  llvm::Function *defineForwarder(llvm::StringRef name, llvm::StringRef callee,
                                  llvm::ArrayRef<llvm::Type *> parameters, bool passImage);
  llvm::GlobalVariable *sectionBound(const llvm::Twine &name, llvm::Type *type);
  std::pair<llvm::Value *, llvm::Value *> findOwnBias(llvm::IRBuilder<> &builder);
  llvm::Value *loadFromThread(llvm::IRBuilder<> &builder, llvm::Value *offset) const;
  llvm::Value *loadThreadPointer(llvm::IRBuilder<> &builder) const;
  llvm::Value *loadBiasOffset(llvm::IRBuilder<> &builder) const;
  void bracketResolver(llvm::Function &resolver);

  llvm::Module &module;
  const bool is64Bit;
  const bool mayBeLibrary; // Then the runtime decides where the bias is; see runtime/core/tls_slot.h.
  llvm::GlobalVariable *bias;
  llvm::GlobalVariable *image;
};

// Puts an instr_prefix before each function that may be called through a pointer.
void addTargetLabels(llvm::Module &module, Compilation &compilation);

} // namespace instr
#endif
