// Emits the instructions that update counters, value tables and samplers.
#ifndef INSTR_LOWER_EMIT_COUNTERS_H
#define INSTR_LOWER_EMIT_COUNTERS_H

#include "lower/count.h"

namespace instr {

// Emits a function's counts. Counter numbers are relative to the body's first. The entry block
// may be split, so its fixed-size allocas must have been hoisted.
void emitCounts(llvm::Function &function, llvm::ArrayRef<Count> counts, const Body &body,
                const Lowering &context);

} // namespace instr
#endif
