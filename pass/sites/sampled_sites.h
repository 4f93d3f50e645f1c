#ifndef INSTR_SITES_SAMPLED_SITES_H
#define INSTR_SITES_SAMPLED_SITES_H

#include "sites/site_lists.h"
#include "support/compilation.h"

namespace instr {

// Chooses what is worth sampling: fills in `samples`, `accesses`, and the loops' exits and latches.
void addSampledSites(SiteLists &sites, Compilation &compilation);

} // namespace instr
#endif
