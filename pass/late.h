// The late phase: an optional second round that counts the edges of the code as the first round's
// feedback has shaped it. The final build reaches the same point with the same code, and takes
// its weights from there.
#ifndef INSTR_LATE_H
#define INSTR_LATE_H

#include "feedback.h"
#include "training.h"

namespace instr {

void instrumentLate(llvm::Module &module, Training &training);
void annotateLate(llvm::Module &module, Unit &unit, const Feedback &feedback);

} // namespace instr
#endif
