// Names what each access reads or writes, such as `Table.flags` or `buffer[]`.
#ifndef INSTR_DEAD_WRITES_FIELDS_H
#define INSTR_DEAD_WRITES_FIELDS_H

#include "trace/source_notes.h"

#include <llvm/IR/Module.h>

namespace instr {

// Needs unoptimised code. The accesses of a macro share a position, so they get discriminators.
void noteFields(llvm::Module &module, SourceNotes &notes);

} // namespace instr
#endif
