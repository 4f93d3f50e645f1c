#ifndef INSTR_INSTRUMENT_H
#define INSTR_INSTRUMENT_H

#include "training.h"

namespace instr {

// Inserts the probes of every site, and records each count as a sum of the probes' slots.
void instrumentModule(llvm::Module &module, Training &training);

} // namespace instr
#endif
