// collect=dead-writes.
#ifndef INSTR_DEAD_H
#define INSTR_DEAD_H

namespace llvm {
class Module;
} // namespace llvm

namespace instr {

class Unit;

// Names each local after its variable, in a way that lasts through the optimiser.
void nameLocals(llvm::Module &module);

void addDeadWriteChecks(llvm::Module &module, Unit &unit);

} // namespace instr
#endif
