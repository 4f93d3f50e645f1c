// How probes are represented while the optimiser runs.
//
// Until the inliner and the simplifiers are done, a probe is a call
//
//   llvm.annotation(operand, null, null, number) nomerge
//
// The optimiser must preserve how often it executes, as it would for a `__profile_*` call. But
// every cost model rates it as free, so inlining, loop rotation and jump threading decide as they
// would in a plain build. Afterwards it becomes that call, or is lowered to counters.
#ifndef INSTR_SUPPORT_PROBE_H
#define INSTR_SUPPORT_PROBE_H

#include <llvm/IR/IntrinsicInst.h>

namespace instr {

constexpr uint32_t NoSlot = UINT32_MAX;

struct Probe {
  enum Kind : uint8_t {
    // These have no operand.
    Invoke,
    Loop,
    LoopIter,
    SwitchCase,
    CallEntry,
    CallExit,
    CallTail,
    Flow,
    // The operand is a condition.
    Branch,
    And,
    Or,
    LoopFirst,
    LoopExit,
    // The operand is the number of the computed goto that jumped here.
    Compgoto,
    // The operand is a value, which is counted in a table.
    Icall,
    Value,
    // These count nothing. They read and write a word by which a function measures how much stack
    // its recursion uses; see lower/hoist_probes.cpp. The first has the word as its result.
    LoadStackMark,
    StoreStackMark,
    // Runs whenever some of its function's slots are guessed so as to keep a tail call.
    Guess,
    // The operand is a value, which is sampled and not counted exactly.
    Trips,
    Sample,
    RealSample, // The operand is the bits of a double.
    Repeat,     // Records whether the operand is the same as before.
    Stride,
  };

  Kind kind = Invoke;
  uint32_t function = 0;
  uint32_t site = 0;
  uint32_t slot = NoSlot; // Counts each execution, or those where the condition is true.
  uint32_t falseSlot = NoSlot;
  uint32_t index = 0; // Which case of a switch, or which label of a computed goto.

  uint32_t predictionSlot = NoSlot; // A condition's number of samples; the next has the misses.
  bool steersLoads = false;         // It chooses the next load of a chain, so it is always sampled.

  bool hasRuntimeFunction() const { return kind <= Value; }
  bool isSampled() const { return kind >= Trips; }
  bool hasCondition() const { return kind >= Branch && kind <= LoopExit; }
};

// Inserts probe `number` before `position`. `operand` may be null.
llvm::CallInst *insertProbe(uint32_t number, llvm::Value *operand, llvm::Instruction *position);

// The probe's number, if `instruction` is one.
std::optional<uint32_t> probeNumber(const llvm::Instruction &instruction);

inline llvm::Value *probeOperand(const llvm::Instruction &probe) {
  return probe.getOperand(0);
}

// Where this copy of the probe was inlined; null if it was not.
const llvm::DILocation *inlinedAt(const llvm::Instruction &probe);

void renumberProbe(llvm::Instruction &probe, uint32_t number);

// Erases a probe, and whatever computed its operand for it alone.
void eraseProbe(llvm::Instruction &probe);

} // namespace instr
#endif
