#ifndef INSTR_SAMPLED_SITES_H
#define INSTR_SAMPLED_SITES_H

#include "site_lists.h"
#include "unit.h"

namespace instr {

// Chooses what is worth sampling: fills in `samples`, `accesses`, and the loops' exits and latches.
void addSampledSites(SiteLists &sites, Unit &unit);

} // namespace instr
#endif
