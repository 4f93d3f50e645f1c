// Keeps track of a function's calling context.
//
// Whether a callee is instrumented is only known at run time. So a caller stores the callee's
// address in its thread's state. An instrumented function that finds its own address there clears
// it as it returns. If the address is not the expected one, or is not cleared, then uninstrumented
// code has run and may have read anything, so all pending writes are forgotten.
#ifndef INSTR_DEAD_WRITES_FRAME_H
#define INSTR_DEAD_WRITES_FRAME_H

#include "dead_writes/module.h"
#include "trace/builder.h"

namespace instr {

constexpr int64_t CellSize = sizeof(uint32_t);

// The values that a function's checks share. Constructing it adds the function's entry site.
struct CheckedFrame {
  static constexpr int64_t Callee = offsetof(instr_dead_thread, callee);

  static int64_t repeatField(unsigned analysis, size_t member) {
    return static_cast<int64_t>(offsetof(instr_dead_thread, repeats) +
                                analysis * sizeof(instr_repeat_state) + member);
  }

  CheckedFrame(Checking &checking, llvm::Function &function);

  // Must be called before the other methods.
  void enter(llvm::Instruction *start, bool makesCalls);
  void leave(llvm::Instruction *exit) const;
  void announce(OwnBuilder &builder, llvm::Value *callee, llvm::Value *caller,
                llvm::Value *returnsFrom) const;

  llvm::Value *thread(OwnBuilder &builder) const;
  llvm::Value *handleOf(OwnBuilder &builder, uint32_t site) const;
  llvm::Value *contextOf(OwnBuilder &builder, uint32_t site, uint32_t flags = 0) const;

  // Returns the cells of the pointer's region in a table, which may be null, and its offset there.
  std::pair<llvm::Value *, llvm::Value *> locate(OwnBuilder &builder, llvm::Value *table,
                                                 llvm::Value *pointer) const;

  Checking &checking;
  llvm::Function &function;
  const unsigned regionBits;
  uint32_t firstSite;

  // Set on entry.
  bool isLeaf = false;
  llvm::Value *handle = nullptr;
  llvm::Value *foreign = nullptr;
  llvm::Value *origin = nullptr;
  llvm::Value *regions = nullptr;
  llvm::Value *regionMask = nullptr;
  llvm::Value *epoch = nullptr;
  llvm::Value *steps = nullptr;
  llvm::Value *keyBase = nullptr; // The instr_key_base of the first places.
  llvm::Value *repeatRegions[INSTR_REPEAT_ANALYSES] = {};

private:
  llvm::Value *findNode(OwnBuilder &builder);
};

} // namespace instr
#endif
