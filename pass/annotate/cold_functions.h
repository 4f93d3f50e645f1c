#ifndef INSTR_ANNOTATE_COLD_FUNCTIONS_H
#define INSTR_ANNOTATE_COLD_FUNCTIONS_H

#include "match/matched_function.h"

namespace llvm {
class ProfileSummaryInfo;
} // namespace llvm

namespace instr {

using FunctionSet = llvm::DenseSet<const llvm::Function *>;

// The functions that are to be optimised for size. With `protectUntrained`, loops that training
// never entered first get weights that keep them, their functions and their callees from being
// cold. All subjects must already have their counts and weights.
FunctionSet findColdFunctions(const MatchedFunctions &subjects,
                              const llvm::ProfileSummaryInfo &summary, bool protectUntrained);

} // namespace instr
#endif
