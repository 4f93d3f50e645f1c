// The optional second round of training, which counts the edges of the code as the first round's
// feedback has shaped it. The final build reaches the same point with the same code, and takes
// its weights from there.
#ifndef INSTR_LATE_H
#define INSTR_LATE_H

#include "training.h"

namespace instr {

void instrumentLate(llvm::Module &module, Training &training);

} // namespace instr
#endif
