#include "instrument/probe_builder.h"

using namespace llvm;

namespace instr {

ProbeBuilder::ProbeBuilder(const FunctionSites &sites, InstrumentationState &training)
    : sites(sites), training(training), number(training.functions.size()),
      result(training.functions.emplace_back(sites, *training.compilation)), layout(result.layout),
      records(result.records), sums(result.sums) {}

Probe ProbeBuilder::probeOf(Probe::Kind kind, uint32_t site, uint32_t slot,
                            uint32_t falseSlot) const {
  return {kind, number, site, slot, falseSlot};
}

Term ProbeBuilder::insert(const Probe &probe, Instruction *position, Value *operand) {
  insertProbe(training.addProbe(probe), operand, position);
  return sums.input(probe.slot);
}

Probe ProbeBuilder::newBranchProbe() {
  const uint32_t site = layout.sites[INSTR_PROBE_BRANCH]++;
  const uint32_t slot = layout.first[INSTR_PROBE_BRANCH] + site * INSTR_CONDITION_SLOTS;
  sums.reserveInputs(slot + INSTR_CONDITION_SLOTS);
  return probeOf(Probe::Branch, site, slot + INSTR_SLOT_TRUE, slot + INSTR_SLOT_FALSE);
}

Term ProbeBuilder::insertFlow(Instruction *position) {
  const uint32_t site = layout.sites[INSTR_PROBE_FLOW]++;
  return insert(probeOf(Probe::Flow, site, layout.first[INSTR_PROBE_FLOW] + site), position);
}

Outcomes ProbeBuilder::outcomesOf(const Probe &probe) {
  return {sums.input(probe.slot), sums.input(probe.falseSlot)};
}

} // namespace instr
