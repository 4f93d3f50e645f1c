// Inserts probes into one source function, and returns the terms that stand for their counts.
#ifndef INSTR_PROBER_H
#define INSTR_PROBER_H

#include "training.h"

namespace instr {

struct Outcomes {
  Term whenTrue = 0;
  Term whenFalse = 0;
};

struct Prober {
  // Adds the function to `training`.
  Prober(const FunctionSites &sites, Training &training);

  Probe probeOf(Probe::Kind kind, uint32_t site, uint32_t slot, uint32_t falseSlot = NoSlot) const;
  Probe newBranchProbe();
  Term insert(const Probe &probe, llvm::Instruction *position, llvm::Value *operand = nullptr);
  Term insertFlow(llvm::Instruction *position);
  Outcomes outcomesOf(const Probe &probe);

  const FunctionSites &sites;
  Training &training;
  const uint32_t number;
  SourceFunction &result;
  SlotLayout &layout;
  Records &records;
  Sums &sums;
};

} // namespace instr
#endif
