// The transformations of machine code. They run once blocks are placed and registers allocated.
#ifndef INSTR_CODEGEN_MACHINE_PASS_H
#define INSTR_CODEGEN_MACHINE_PASS_H

#include <llvm/Config/llvm-config.h>

namespace instr {

// Adds the machine pass to each code generator that this process sets up from now on. It acts on
// the functions for which `jumps` or `alignment` is pending. Before LLVM 21 a plugin cannot add a
// machine pass, and this does nothing.
void registerMachinePass();

} // namespace instr
#endif
