// Finds allocation wrappers: functions that pass a size on to a call, and return what it gives.
#ifndef INSTR_DEAD_WRITES_WRAPPERS_H
#define INSTR_DEAD_WRITES_WRAPPERS_H

#include "trace/source_notes.h"

#include <llvm/IR/Module.h>

namespace instr {

// Needs unoptimised code.
void noteWrappers(llvm::Module &module, SourceNotes &notes);

} // namespace instr
#endif
