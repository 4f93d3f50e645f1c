// Inserts probes into one source function, and returns the terms that stand for their counts.
#ifndef INSTR_INSTRUMENT_PROBE_BUILDER_H
#define INSTR_INSTRUMENT_PROBE_BUILDER_H

#include "instrument/instrumentation_state.h"

namespace instr {

struct Outcomes {
  Term whenTrue = 0;
  Term whenFalse = 0;
};

struct ProbeBuilder {
  // Adds the function to `training`.
  ProbeBuilder(const FunctionSites &sites, InstrumentationState &training);

  Probe probeOf(Probe::Kind kind, uint32_t site, uint32_t slot, uint32_t falseSlot = NoSlot) const;
  Probe newBranchProbe();
  Term insert(const Probe &probe, llvm::Instruction *position, llvm::Value *operand = nullptr);
  Term insertFlow(llvm::Instruction *position);
  Outcomes outcomesOf(const Probe &probe);

  const FunctionSites &sites;
  InstrumentationState &training;
  const uint32_t number;
  SourceFunction &result;
  SlotLayout &layout;
  RecordBuilder &records;
  CounterExpressions &sums;
};

} // namespace instr
#endif
