// Finds what the functions that sites/numbered.h describes were called in training.
#ifndef INSTR_MATCH_RENUMBER_H
#define INSTR_MATCH_RENUMBER_H

#include "match/profile_lookup.h"
#include "support/compilation.h"

namespace instr {

// Fills in `compilation.trainedNames`. It must run before any function's sites are enumerated,
// because the fingerprint of a call is made from the callee's trained name.
llvm::Error findTrainedNames(const llvm::Module &module, Compilation &compilation,
                             const ProfileLookup &feedback);

} // namespace instr
#endif
