#ifndef INSTR_INSTRUMENT_INSTRUMENT_H
#define INSTR_INSTRUMENT_INSTRUMENT_H

#include "instrument/instrumentation_state.h"

namespace instr {

// Inserts the probes of every site, and records each count as a sum of the probes' slots.
void instrumentModule(llvm::Module &module, InstrumentationState &training);

} // namespace instr
#endif
