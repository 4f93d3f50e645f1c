// Finds what an instruction reads and writes.
#ifndef INSTR_TRACE_ACCESSES_H
#define INSTR_TRACE_ACCESSES_H

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Instruction.h>

namespace instr {

struct Access {
  llvm::Instruction *instruction;
  llvm::Instruction *position; // Where to insert code that uses `pointer` and `size`.
  llvm::Value *pointer;
  llvm::Value *size; // Pointer-sized; 0 at run time if the access is masked off.
  bool isWrite;

  // Returns the size if it is a constant, and otherwise 0.
  uint32_t fixedSize() const;
};

// The accesses of one instruction, reads first. May insert code to compute their operands.
llvm::SmallVector<Access, 2> accessesOf(llvm::Instruction &instruction);

} // namespace instr
#endif
