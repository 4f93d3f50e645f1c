// The transformations of machine code.
#ifndef INSTR_CODEGEN_MACHINE_PASS_H
#define INSTR_CODEGEN_MACHINE_PASS_H

namespace llvm {
class TargetMachine;
class TargetPassConfig;
} // namespace llvm

namespace instr {

// Adds the passes for `cmov`, and for `jumps` and `alignment`, which run once blocks are placed.
// They exist only from LLVM 21 on, since a plugin cannot reach an earlier code generator.
void addMachinePasses(const llvm::TargetMachine &machine, llvm::TargetPassConfig &passes);

} // namespace instr
#endif
