// Replaces the weights of code that has been inlined by those of the second round of training.
#ifndef INSTR_LATE_WEIGHTS_H
#define INSTR_LATE_WEIGHTS_H

#include "feedback.h"
#include "unit.h"

#include <llvm/IR/Module.h>

namespace instr {

void annotateLate(llvm::Module &module, Unit &unit, const Feedback &feedback);

} // namespace instr
#endif
