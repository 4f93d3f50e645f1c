// Runs the probes of a call's continuation before the call, so that it can be a tail call.
#ifndef INSTR_LOWER_HOIST_PROBES_H
#define INSTR_LOWER_HOIST_PROBES_H

#include "instrument/instrumentation_state.h"
#include "lower/plain_return.h"

#include <llvm/ADT/MapVector.h>

namespace instr {

class ProbeHoister {
public:
  ProbeHoister(const Continuation &continuation, bool mayStop, InstrumentationState &training);

  // Whether some probe would have to guess at a result, or at memory that the call may change.
  bool needsGuess() const { return !guessedProbes.empty(); }

  // Adds a second version of the call: the probes, the tail call and `plain`. With `onlyWhenDeep`
  // it runs once recursion has used up some stack, and the original runs until then. Without, the
  // original becomes unreachable. Returns the tail call.
  llvm::CallInst *addTailCall(const PlainReturn &plain, bool onlyWhenDeep);

private:
  void findUnknownValues();
  void findGuessedProbes();
  llvm::SmallPtrSet<const llvm::BasicBlock *, 8> blocksAfter(const llvm::Instruction &branch) const;
  void markEstimated(const llvm::Instruction &instruction);
  void adapt(const llvm::Instruction &original, llvm::Instruction &copy, llvm::BasicBlock *end);
  void branchIfDeep(llvm::Instruction &jump, llvm::BasicBlock *deep);

  const Continuation &continuation;
  llvm::CallBase &call;
  const bool mayStop;
  InstrumentationState &training;
  // The values that are not known before the call, and the branches on them.
  llvm::SmallPtrSet<const llvm::Instruction *, 8> unknown;
  // Probes, and calls of functions with probes, whose counts depend on those values.
  llvm::SmallPtrSet<const llvm::Instruction *, 8> guessedProbes;
  llvm::SmallPtrSet<const llvm::Function *, 2> markedFunctions;
  llvm::MapVector<uint32_t, llvm::SmallVector<uint32_t>> guessedSlots; // By source function.
  // Blocks that run or not depending on those values.
  llvm::SmallPtrSet<const llvm::BasicBlock *, 8> uncertainBlocks;
  bool cutsLoops = false;
};

} // namespace instr
#endif
