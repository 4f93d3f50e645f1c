// Compilations whose input is LLVM IR, in a .ll or .bc file. Clang runs no front-end plugin on
// those and so passes on no plugin arguments, but it does run a plugin that -fpass-plugin names.
#ifndef INSTR_PLUGIN_IR_INPUT_H
#define INSTR_PLUGIN_IR_INPUT_H

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace instr {

// The front-end plugin calls this when Clang loads it. It warns if the command line has an IR input
// that will be compiled without instr, for lack of -fpass-plugin.
void noteLoadedByClang();

bool isLoadedByClang();

// The front-end plugin calls this when Clang gives it a source file, for which it adds the passes.
void noteSourceInput();

// Adds instr's passes, with the arguments on Clang's command line, if Clang is compiling IR.
void addPassesForIrInput(llvm::PassBuilder &builder);

} // namespace instr
#endif
