// What instrumented code needs from the processor. Nothing in this interface is particular to x86,
// so a port to another processor writes only lower/x86.cpp again.
#ifndef INSTR_LOWER_X86_H
#define INSTR_LOWER_X86_H

#include <llvm/IR/IRBuilder.h>

namespace instr::machine {

// How many bytes before a base register the shortest form of address can reach.
extern const int64_t ShortReach;

// These update a 64-bit counter. A signal handler uses its thread's counters, so an update must not
// be lost if the handler interrupts it. No other thread uses them, so there is no need for a lock.
// `optimised` says whether the back end will optimise the function.
void incrementCounter(llvm::IRBuilder<> &builder, llvm::Value *counter, bool optimised);
void addToCounter(llvm::IRBuilder<> &builder, llvm::Value *counter, llvm::Value *amount);

// Increments counter `index` of the array that starts `displacement` bytes after `base`.
void incrementIndexedCounter(llvm::IRBuilder<> &builder, llvm::Value *base, int64_t displacement,
                             llvm::Value *index);

// Decrements the 32-bit integer at `address`, and returns whether it is now negative.
llvm::Value *countDown(llvm::IRBuilder<> &builder, llvm::Value *address);

// Returns the thread pointer, as an integer.
llvm::Value *loadThreadPointer(llvm::IRBuilder<> &builder);

// Returns a pointer through which the memory `offset` bytes from the thread pointer can be loaded.
llvm::Value *threadRelativeAddress(llvm::IRBuilder<> &builder, llvm::Value *offset);

// Resolves a thread-local variable through its TLS descriptor. Returns the variable's offset from
// the thread pointer and the descriptor's address, both as integers.
std::pair<llvm::Value *, llvm::Value *> callTlsDescriptor(llvm::IRBuilder<> &builder,
                                                          llvm::GlobalVariable &variable);

// Adds a thread-local word to `address`, with better code than LLVM makes of a load and an add.
// `word` is either a thread-local variable or an offset from the thread pointer. This may be called
// only where canAddThreadLocal is true.
llvm::Value *addThreadLocal(llvm::IRBuilder<> &builder, llvm::Constant *address, llvm::Value *word);
bool canAddThreadLocal(const llvm::IRBuilder<> &builder);

// Gives `thunk` a calling convention under which its callers need to save few registers or none.
// `calleeUsesVectors` says whether the function that the thunk calls may clobber vector registers.
void preserveRegisters(llvm::Function &thunk, bool calleeUsesVectors);
llvm::CallInst *callPreservingRegisters(llvm::IRBuilder<> &builder, llvm::Function &thunk,
                                        llvm::ArrayRef<llvm::Value *> arguments);

} // namespace instr::machine
#endif
