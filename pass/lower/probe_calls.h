#ifndef INSTR_LOWER_PROBE_CALLS_H
#define INSTR_LOWER_PROBE_CALLS_H

#include "lower/module_data.h"
#include "lower/runtime_interface.h"

namespace instr {

// Turns each exact probe into its `__profile_*` call, for the runtime to count. Every slot then has
// a counter of its own, which makes this the reference that lowering is tested against.
void emitProbeCalls(llvm::Module &module, const InstrumentationState &training,
                    RuntimeInterface &image, ModuleData &data);

} // namespace instr
#endif
