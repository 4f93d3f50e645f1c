// Adds the code that samples the heap around each call that allocates or frees; see
// abi/heap_abi.h.
#ifndef INSTR_LOWER_HEAP_CALLS_H
#define INSTR_LOWER_HEAP_CALLS_H

#include "lower/runtime_interface.h"

namespace instr {

// Runs after the probes have been lowered, while calls still have their tags.
void profileHeap(llvm::Module &module, const InstrumentationState &training,
                 RuntimeInterface &image);

} // namespace instr
#endif
