#ifndef INSTR_PROBE_CALLS_H
#define INSTR_PROBE_CALLS_H

#include "image.h"
#include "module_data.h"

namespace instr {

// Turns each exact probe into its `__profile_*` call, for the runtime to count. This is the
// reference that lowering is tested against: every slot is a counter of its own.
void emitProbeCalls(llvm::Module &module, const Training &training, Image &image, ModuleData &data);

} // namespace instr
#endif
