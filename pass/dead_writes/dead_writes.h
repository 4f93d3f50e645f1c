// Instruments a module for collect=dead-writes, silent-stores and redundant-loads.
#ifndef INSTR_DEAD_WRITES_DEAD_WRITES_H
#define INSTR_DEAD_WRITES_DEAD_WRITES_H

namespace llvm {
class Module;
} // namespace llvm

namespace instr {

class Compilation;
struct SourceNotes;

void addDeadWriteChecks(llvm::Module &module, Compilation &compilation, const SourceNotes &notes);

} // namespace instr
#endif
