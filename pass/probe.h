// Probes on their way through the optimiser.
//
// Until the inliner and the simplifiers are done, a probe is a call
//
//   llvm.annotation(operand, null, null, number) nomerge
//
// The optimiser must keep its number of executions, as it would for a `__profile_*` call. But every
// cost model rates it as free, so inlining, loop rotation and jump threading decide as they would
// in a plain build. Afterwards it becomes that call, or is lowered to counters.
#ifndef INSTR_PROBE_H
#define INSTR_PROBE_H

#include "source_sites.h"

#include <llvm/IR/IntrinsicInst.h>

namespace instr {

constexpr uint32_t NoSlot = UINT32_MAX;

struct Probe {
  enum Kind : uint8_t {
    // Without an operand.
    Invoke,
    Loop,
    LoopIter,
    SwitchCase,
    CallEntry,
    CallExit,
    CallTail,
    Flow,
    // On a condition.
    Branch,
    And,
    Or,
    LoopFirst,
    LoopExit,
    // On the number of the goto that came here.
    Compgoto,
    // On a value.
    Icall,
    Value,
    // On a value too, but not counted exactly, and never left as calls.
    Trips,
    Sample,
    Stride,
  };

  Kind kind = Invoke;
  uint32_t function = 0;
  uint32_t site = 0;
  uint32_t slot = NoSlot; // Counted always, or if the condition is true.
  uint32_t falseSlot = NoSlot;
  uint32_t index = 0;   // Of a case or a goto's target.
  SiteId root = NoSite; // Of the condition that it is a leaf of.

  uint32_t predictionSlot = NoSlot; // The samples of a leaf; its misses follow.
  bool steersLoads = false;         // So it is sampled, whatever the optimiser makes of it.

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
