#ifndef INSTR_SPECIALISE_H
#define INSTR_SPECIALISE_H

#include "sites.h"

namespace instr {

// Gives a memory call or a division a copy of its own for each value that dominates `record`.
void specialise(const ValueSite &site, const fb_record &record);

} // namespace instr
#endif
