// The probes of trip counts, arguments, string comparisons and strides.
#ifndef INSTR_SAMPLED_PROBES_H
#define INSTR_SAMPLED_PROBES_H

#include "training.h"

namespace instr {

uint32_t sampledSlotCount(const FunctionSites &sites, const Unit &unit);

// `sites` are those of the last of training.functions.
void probeSampledSites(const FunctionSites &sites, Training &training, uint32_t firstSlot);

} // namespace instr
#endif
