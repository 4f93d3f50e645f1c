// Keeps fixed-size variables in the frame when a function's entry block is split.
#ifndef INSTR_SUPPORT_ALLOCAS_H
#define INSTR_SUPPORT_ALLOCAS_H

namespace llvm {
class Function;
class Instruction;
} // namespace llvm

namespace instr {

// Moves the entry block's fixed-size allocas to its top, and returns the first instruction after
// them. Split the block there or later: an alloca in any other block is allocated at run time.
llvm::Instruction *hoistFixedAllocas(llvm::Function &function);

} // namespace instr
#endif
