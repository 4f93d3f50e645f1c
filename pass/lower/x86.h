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

} // namespace instr::machine
#endif
