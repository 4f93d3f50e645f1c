#ifndef INSTR_SAMPLED_SITES_H
#define INSTR_SAMPLED_SITES_H

#include "sites.h"

namespace instr {

// Chooses what is worth sampling: fills in `samples`, `accesses`, and the loops' exits and latches.
void addSampledSites(FunctionSites &sites, Unit &unit);

} // namespace instr
#endif
