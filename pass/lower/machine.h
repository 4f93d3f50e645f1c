// What instrumented code needs from the processor. lower/x86.cpp and lower/aarch64.cpp supply it.
#ifndef INSTR_LOWER_MACHINE_H
#define INSTR_LOWER_MACHINE_H

#include <llvm/IR/IRBuilder.h>
#include <llvm/TargetParser/Triple.h>

namespace instr {

// What fused code does beside adding the bias to an address. Offsets are in bytes from the sum.
struct FusedSteps {
  bool testsBias = false;
  std::optional<int64_t> stamp;   // To be tested instead. The thunk gets its unbiased address.
  std::optional<int64_t> counter; // To be incremented after the test.
};

class Machine {
public:
  // Whether programs for the target can be trained.
  static bool exists(const llvm::Triple &target);
  static std::unique_ptr<Machine> of(const llvm::Module &module);
  virtual ~Machine() = default;

  static llvm::Value *addBytes(llvm::IRBuilder<> &builder, llvm::Value *address, int64_t bytes);

  // ---- Counters ----

  // How many bytes before a base register the shortest form of address can reach.
  virtual int64_t shortReach() const = 0;

  // These update a 64-bit counter. A signal handler uses its thread's counters, so an update must
  // not be lost if the handler interrupts it. No other thread uses them, so there is no need for a
  // lock. `optimised` says whether the back end will optimise the function.
  virtual void incrementCounter(llvm::IRBuilder<> &builder, llvm::Value *counter,
                                bool optimised) const;
  virtual void addToCounter(llvm::IRBuilder<> &builder, llvm::Value *counter,
                            llvm::Value *amount) const = 0;

  // Whether the function can share the code of its updates with other functions.
  virtual bool mayShareUpdates(const llvm::Function & /*function*/) const { return true; }

  // Increments counter `index` of the array that starts `displacement` bytes after `base`.
  virtual void incrementIndexedCounter(llvm::IRBuilder<> &builder, llvm::Value *base,
                                       int64_t displacement, llvm::Value *index) const;

  // Decrements the 32-bit integer at `address`, and returns whether it is now negative.
  virtual llvm::Value *countDown(llvm::IRBuilder<> &builder, llvm::Value *address) const = 0;

  // ---- Thread-local storage ----
  //
  // A call may move a fiber to another thread, so nothing here is reused after one.

  // Returns the thread pointer, as an integer.
  virtual llvm::Value *loadThreadPointer(llvm::IRBuilder<> &builder) const = 0;

  // Loads a thread-local word. `word` is either a variable of the executable, or an offset from the
  // thread pointer.
  virtual llvm::Value *loadThreadLocal(llvm::IRBuilder<> &builder, llvm::Value *word) const = 0;

  // Returns `address` plus such a word.
  virtual llvm::Value *addThreadLocal(llvm::IRBuilder<> &builder, llvm::Constant *address,
                                      llvm::Value *word) const;

  // An offset for which loadThreadLocal gives 0 in every thread.
  virtual int64_t offsetOfZero() const = 0;

  // Resolves a thread-local variable through its TLS descriptor. Returns the variable's offset from
  // the thread pointer and the descriptor's address, both as integers.
  virtual std::pair<llvm::Value *, llvm::Value *>
  callTlsDescriptor(llvm::IRBuilder<> &builder, const llvm::GlobalVariable &variable) const = 0;

  // Whether loadThreadLocal names its variable in assembly code, as callTlsDescriptor does. LLVM
  // cannot see such a use.
  virtual bool loadsByName() const = 0;

  // ---- Thunks ----

  // Gives `thunk` a calling convention under which its callers need to save few registers or none.
  // `calleeUsesVectors` says whether the function that the thunk calls may clobber vector
  // registers.
  virtual void preserveRegisters(llvm::Function &thunk, bool calleeUsesVectors) const = 0;
  virtual llvm::CallInst *callPreservingRegisters(llvm::IRBuilder<> &builder, llvm::Function &thunk,
                                                  llvm::ArrayRef<llvm::Value *> arguments) const;

  // ---- Fused code ----
  //
  // One piece of assembly can find a function's counters, test for a shard and count. LLVM sees
  // neither a branch nor a call in it. So it compiles faster than the same code in IR, and the
  // function needs no stack frame for it.

  // Whether the function can have such code. The other two are called only if it can.
  virtual bool canFuse(const llvm::Function & /*function*/) const { return false; }

  // Makes `thunk`, which has one block, preserve every register of such a function.
  virtual void preserveForFusedCode(llvm::Function & /*thunk*/) const {}

  // Like addThreadLocal, but also takes `steps`. A test that fails calls `thunk`.
  virtual llvm::Value *fuse(llvm::IRBuilder<> &builder, llvm::Constant *address, llvm::Value *word,
                            const FusedSteps &steps, const llvm::Function *thunk) const;

protected:
  // Whether assembly does more than its operands say. If it calls, LLVM keeps out of the red zone.
  enum class Assembly : uint8_t { Plain, Volatile, Calling };

  // Emits inline assembly that always goes on to the next instruction, and that sanitizers ignore.
  // Each pointer among `operands` is a memory operand. Without one, it has side effects.
  static llvm::CallInst *emitAssembly(llvm::IRBuilder<> &builder, const llvm::Twine &code,
                                      const llvm::Twine &constraints,
                                      llvm::ArrayRef<llvm::Value *> operands, llvm::Type *result,
                                      Assembly kind = Assembly::Plain);

  // Marks such assembly as touching no memory but a shard.
  static llvm::CallInst *confineToShard(llvm::CallInst *assembly);

  // Adds `amount` to the word at `address` by a volatile load and store. Returns the sum.
  static llvm::Value *addPlainly(llvm::IRBuilder<> &builder, llvm::Value *address,
                                 llvm::Value *amount);
};

std::unique_ptr<Machine> makeX86(const llvm::Module &module);
std::unique_ptr<Machine> makeAArch64(const llvm::Module &module);

} // namespace instr
#endif
