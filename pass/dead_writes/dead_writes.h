// Instruments a module for collect=dead-writes.
#ifndef INSTR_DEAD_WRITES_DEAD_WRITES_H
#define INSTR_DEAD_WRITES_DEAD_WRITES_H

namespace llvm {
class Module;
} // namespace llvm

namespace instr {

class Compilation;

void addDeadWriteChecks(llvm::Module &module, Compilation &compilation);

} // namespace instr
#endif
