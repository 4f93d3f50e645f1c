// GNU ld and gold cannot load a pass plugin, so there the optimiser runs without instr. The code
// generator has a hook of its own, which any library in the process can use.
#ifndef INSTR_LINK_CODE_GENERATOR_HOOK_H
#define INSTR_LINK_CODE_GENERATOR_HOOK_H

#include <llvm/Config/llvm-config.h>

namespace instr {

constexpr bool HasCodeGeneratorHook = LLVM_VERSION_MAJOR >= 21;

// Makes every code generator that this process sets up from now on start with the transformations
// that are still pending, and run the machine pass.
void hookIntoCodeGenerator();

} // namespace instr
#endif
