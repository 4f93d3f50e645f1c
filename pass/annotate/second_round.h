// Replaces the weights of code that has been inlined by those of the second round of training.
#ifndef INSTR_ANNOTATE_SECOND_ROUND_H
#define INSTR_ANNOTATE_SECOND_ROUND_H

#include "match/profile_lookup.h"
#include "support/compilation.h"

#include <llvm/IR/Module.h>

namespace instr {

void annotateSecondRound(llvm::Module &module, Compilation &compilation,
                         const ProfileLookup &feedback);

} // namespace instr
#endif
