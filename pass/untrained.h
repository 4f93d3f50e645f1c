#ifndef INSTR_UNTRAINED_H
#define INSTR_UNTRAINED_H

#include "subject.h"

namespace llvm {
class ProfileSummaryInfo;
} // namespace llvm

namespace instr {

// Keeps loops that training never entered, and what they call, from being optimised for size.
// Their functions must already have their counts and weights.
void protectUntrained(const Subjects &subjects, const llvm::ProfileSummaryInfo &summary);

} // namespace instr
#endif
