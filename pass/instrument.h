#ifndef INSTR_INSTRUMENT_H
#define INSTR_INSTRUMENT_H

#include "training.h"

namespace instr {

// Inserts the probes of every site, and notes how each record follows from them.
void instrumentModule(llvm::Module &module, Training &training);

} // namespace instr
#endif
