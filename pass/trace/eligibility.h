// Tells which code is the program's own, and may be instrumented.
#ifndef INSTR_TRACE_ELIGIBILITY_H
#define INSTR_TRACE_ELIGIBILITY_H

#include <llvm/IR/Module.h>
#include <vector>

namespace instr {

// The program's own instructions, without instr's and the sanitizers'.
std::vector<llvm::Instruction *> programInstructions(llvm::ArrayRef<llvm::BasicBlock *> blocks);

// A call of anything but an intrinsic or inline assembly.
bool isRealCall(const llvm::Instruction &instruction);

// Returns the functions that can be instrumented, after removing the attributes that
// instrumentation would make untrue, such as memory(none).
std::vector<llvm::Function *> claimFunctions(llvm::Module &module);

} // namespace instr
#endif
