// Memory is protected page by page, so a read cannot fault in a page that the program reads too.
#ifndef INSTR_TRANSFORM_PAGES_H
#define INSTR_TRANSFORM_PAGES_H

#include <llvm/IR/IRBuilder.h>

namespace instr {

// Emits a test of whether `size` bytes from `address`, a 64-bit integer, lie in one page.
inline llvm::Value *liesInOnePage(llvm::IRBuilder<> &builder, llvm::Value *address, uint64_t size) {
  constexpr uint64_t SmallestPageSize = 4096;
  return builder.CreateICmpULE(builder.CreateAnd(address, SmallestPageSize - 1),
                               builder.getInt64(SmallestPageSize - size));
}

} // namespace instr
#endif
