// Emits the definitions and calls through which instrumented code reaches the runtime.
// abi/counters_abi.h specifies them, and explains the terms image, shard and bias.
#ifndef INSTR_LOWER_RUNTIME_INTERFACE_H
#define INSTR_LOWER_RUNTIME_INTERFACE_H

#include "instrument/instrumentation_state.h"
#include "lower/machine.h"
#include "support/globals.h"

#include <llvm/IR/IRBuilder.h>

namespace instr {

// The definitions that all modules of an executable or library share; the linker keeps one of each.
class RuntimeInterface {
public:
  explicit RuntimeInterface(llvm::Module &module);

  const Machine &machine() const { return *processor; }
  // Returns the image's struct instr_image.
  llvm::GlobalVariable *descriptor() const { return image; }
  // Loads the current thread's bias, which is 0 until the thread has a shard.
  llvm::Value *loadBias(llvm::IRBuilder<> &builder) const;
  // Returns `address` plus the bias, which is the corresponding address in the thread's shard.
  llvm::Value *loadBiased(llvm::IRBuilder<> &builder, llvm::Constant *address) const;
  // The same in fused code, with more steps.
  llvm::Value *loadBiased(llvm::IRBuilder<> &builder, llvm::Constant *address,
                          const FusedSteps &steps);
  // Loads the value that is XORed with a call target's address to make its key in a target table.
  llvm::Value *loadTargetSalt(llvm::IRBuilder<> &builder) const;

  // Calls the runtime through a thunk that preserves registers, so that the fast path need not save
  // any. With `passImage` the callee also gets the instr_image, as its last argument. Such a callee
  // may call libc, and so may clobber the vector registers.
  void callThunk(llvm::IRBuilder<> &builder, llvm::StringRef callee,
                 llvm::ArrayRef<llvm::Value *> arguments, bool passImage = false);

  // Adds calls of the runtime around ifunc resolvers, which may run before there is a thread
  // pointer, and around the calls that lower/watched_calls.h describes.
  void addRuntimeHooks();

  // Declares a function of the runtime that takes these arguments and returns void.
  llvm::FunctionCallee runtime(llvm::StringRef name, llvm::ArrayRef<llvm::Value *> arguments);

  // Defines a function of which the linker keeps one in each image. Its only block is empty.
  llvm::Function *define(llvm::StringRef name, llvm::FunctionType *type);

private:
  llvm::Function *defineForwarder(llvm::StringRef name, llvm::StringRef callee,
                                  llvm::ArrayRef<llvm::Type *> parameters, bool passImage);
  llvm::Function *thunkForFusedCode(llvm::StringRef callee,
                                    llvm::ArrayRef<llvm::Type *> parameters);
  llvm::GlobalVariable *sectionBound(const llvm::Twine &name, llvm::Type *type);
  std::pair<llvm::Value *, llvm::Value *> findOwnBias(llvm::IRBuilder<> &builder);
  llvm::Value *loadBiasOffset(llvm::IRBuilder<> &builder) const;
  llvm::Value *biasWord(llvm::IRBuilder<> &builder) const;
  void bracketResolver(llvm::Function &resolver);

  llvm::Module &module;
  const std::unique_ptr<Machine> processor;
  // In a shared library, the runtime chooses where the bias is kept; see runtime/core/tls_slot.h.
  const bool mayBeLibrary;
  llvm::GlobalVariable *bias;
  llvm::GlobalVariable *image;
};

// Puts an instr_prefix before each function that may be called through a pointer.
void addTargetLabels(llvm::Module &module, Compilation &compilation);

} // namespace instr
#endif
