#ifndef INSTR_PROBE_CALLS_H
#define INSTR_PROBE_CALLS_H

#include "image.h"
#include "module_data.h"

namespace instr {

// Turns each exact probe into its `__profile_*` call, for the runtime to count. Every slot then has
// a counter of its own, which makes this the reference that lowering is tested against.
void emitProbeCalls(llvm::Module &module, const Training &training, Image &image, ModuleData &data);

} // namespace instr
#endif
