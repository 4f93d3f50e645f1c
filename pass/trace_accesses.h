// Finds what an instruction reads and writes.
#ifndef INSTR_TRACE_ACCESSES_H
#define INSTR_TRACE_ACCESSES_H

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Instruction.h>

namespace instr {

struct Access {
  llvm::Instruction *instruction;
  llvm::Instruction *position; // The operands are ready before this.
  llvm::Value *pointer;
  llvm::Value *size; // A word, which is 0 if the access does not happen.
  bool isWrite;
  bool isUpdate = false; // The write of an atomic read-modify-write.

  // 0 if only known at run time.
  uint32_t fixedSize() const;
};

// The accesses of one instruction, reads first. May insert code to compute their operands.
llvm::SmallVector<Access, 2> accessesOf(llvm::Instruction &instruction);

} // namespace instr
#endif
