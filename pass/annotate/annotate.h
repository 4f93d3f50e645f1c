// Hands LLVM what Clang's own PGO would: the profile summary, entry counts and branch weights.
#ifndef INSTR_ANNOTATE_ANNOTATE_H
#define INSTR_ANNOTATE_ANNOTATE_H

#include "match/matched_function.h"

#include <llvm/Analysis/ProfileSummaryInfo.h>

namespace instr {

// Stores the summary from which LLVM works out which counts are hot, and returns its analysis.
llvm::ProfileSummaryInfo &annotateSummary(llvm::Module &module,
                                          llvm::ModuleAnalysisManager &analyses,
                                          const ProfileLookup &feedback);

// Sets each function's entry count and branch weights, and marks it if it is hot or cold.
void annotateCounts(MatchedFunctions &subjects, const Options &options,
                    const llvm::ProfileSummaryInfo &summary);

} // namespace instr
#endif
