// The optional second round of training, which counts the edges of the code as the first round's
// feedback has shaped it. The final build reaches the same point with the same code, and takes
// its weights from there.
#ifndef INSTR_INSTRUMENT_SECOND_ROUND_H
#define INSTR_INSTRUMENT_SECOND_ROUND_H

#include "instrument/instrumentation_state.h"

namespace instr {

void instrumentSecondRound(llvm::Module &module, InstrumentationState &training);

} // namespace instr
#endif
