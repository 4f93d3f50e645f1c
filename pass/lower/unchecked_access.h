// Loads and stores of instr's own data, which sanitizers must not check.
#ifndef INSTR_LOWER_UNCHECKED_ACCESS_H
#define INSTR_LOWER_UNCHECKED_ACCESS_H

#include <llvm/IR/IRBuilder.h>

namespace instr {

inline llvm::Value *loadUnchecked(llvm::IRBuilder<> &builder, llvm::Type *type,
                                  llvm::Value *address, bool isVolatile = false) {
  llvm::LoadInst *load = builder.CreateLoad(type, address, isVolatile);
  load->setNoSanitizeMetadata();
  return load;
}

// These two are for words that a signal handler or the runtime may use at any time.
inline llvm::Value *loadVolatile(llvm::IRBuilder<> &builder, llvm::Type *type,
                                 llvm::Value *address) {
  return loadUnchecked(builder, type, address, /*isVolatile=*/true);
}

inline void storeVolatile(llvm::IRBuilder<> &builder, llvm::Value *value, llvm::Value *address) {
  builder.CreateStore(value, address, /*isVolatile=*/true)->setNoSanitizeMetadata();
}

} // namespace instr
#endif
