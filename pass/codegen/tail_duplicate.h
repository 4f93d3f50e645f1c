// Replaces a hot jump by a copy of the machine code that it leads to.
#ifndef INSTR_CODEGEN_TAIL_DUPLICATE_H
#define INSTR_CODEGEN_TAIL_DUPLICATE_H

#include <llvm/ADT/DenseMap.h>

namespace llvm {
class MachineBasicBlock;
class MachineFunction;
} // namespace llvm

namespace instr {

using MachineCounts = llvm::DenseMap<const llvm::MachineBasicBlock *, uint64_t>;

// Keeps `counts` up to date.
void removeJumps(llvm::MachineFunction &function, MachineCounts &counts, uint64_t hotCount);

} // namespace instr
#endif
