// The probes of trip counts, arguments, string comparisons and strides.
#ifndef INSTR_INSTRUMENT_SAMPLED_PROBES_H
#define INSTR_INSTRUMENT_SAMPLED_PROBES_H

#include "instrument/instrumentation_state.h"

namespace instr {

uint32_t sampledSlotCount(const FunctionSites &sites, const Compilation &compilation);

// `sites` are those of the last of training.functions.
void probeSampledSites(const FunctionSites &sites, InstrumentationState &training,
                       uint32_t firstSlot);

} // namespace instr
#endif
