// The transformations of machine code. They run once blocks are placed and registers allocated.
#ifndef INSTR_CODEGEN_MACHINE_PASS_H
#define INSTR_CODEGEN_MACHINE_PASS_H

namespace llvm {
class TargetMachine;
class TargetPassConfig;
} // namespace llvm

namespace instr {

// Adds the pass, which acts on the functions for which `jumps` or `alignment` is pending. It exists
// only from LLVM 21 on, since a plugin cannot reach an earlier code generator.
void addMachinePass(const llvm::TargetMachine &machine, llvm::TargetPassConfig &passes);

} // namespace instr
#endif
