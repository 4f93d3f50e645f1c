// Finds what the functions that numbered.h describes were called in training.
#ifndef INSTR_RENUMBER_H
#define INSTR_RENUMBER_H

#include "feedback.h"
#include "unit.h"

namespace instr {

// Fills in `unit.trainedNames`. It must run before any function's sites are enumerated, because the
// fingerprint of a call is made from the callee's trained name.
llvm::Error findTrainedNames(const llvm::Module &module, Unit &unit, const Feedback &feedback);

} // namespace instr
#endif
