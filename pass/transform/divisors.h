// The `divisors` transformation: cheaper code for divisions by a variable.
#ifndef INSTR_TRANSFORM_DIVISORS_H
#define INSTR_TRANSFORM_DIVISORS_H

#include "sites/sites.h"
#include "support/program_constants.h"

namespace instr {

// `values` lists the divisors that were seen. `repeats`, which may be null, says how often one
// that was not recorded was the same as in the sample before.
void specialiseDivisor(const ValueSite &site, const fb_record &values, const fb_record *repeats,
                       const ProgramConstants &constants);

// For fmod and frem. `record` says how often both operands were whole numbers.
void specialiseRemainder(llvm::Instruction &remainder, const fb_record &record);

} // namespace instr
#endif
