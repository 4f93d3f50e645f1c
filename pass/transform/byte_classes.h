#ifndef INSTR_TRANSFORM_BYTE_CLASSES_H
#define INSTR_TRANSFORM_BYTE_CLASSES_H

#include <llvm/IR/PassManager.h>

namespace instr {

// Where several tests of one byte lead to the same place, gets there by one lookup in a table.
void lookUpByteClasses(llvm::Function &function, llvm::FunctionAnalysisManager &analyses,
                       uint64_t hotCount);

} // namespace instr
#endif
