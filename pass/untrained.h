#ifndef INSTR_UNTRAINED_H
#define INSTR_UNTRAINED_H

#include "subject.h"

namespace llvm {
class ProfileSummaryInfo;
} // namespace llvm

namespace instr {

using FunctionSet = llvm::DenseSet<const llvm::Function *>;

// The functions that are to be optimised for size. With `protectUntrained`, loops that training
// never entered are first given weights that spare them, their functions and what they call.
// All subjects must already have their counts and weights.
FunctionSet findColdFunctions(const Subjects &subjects, const llvm::ProfileSummaryInfo &summary,
                              bool protectUntrained);

} // namespace instr
#endif
