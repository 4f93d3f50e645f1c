// The functions of the C and C++ libraries that allocate or free blocks.
#ifndef INSTR_SITES_HEAP_FUNCTIONS_H
#define INSTR_SITES_HEAP_FUNCTIONS_H

#include <llvm/IR/Function.h>

namespace instr {

struct HeapFunction {
  // What a parameter is. Those of operator new and delete after the first are not listed.
  enum Role : char {
    Factor = '*',   // The size is the product of these.
    Number = 'n',   // Any other integer.
    OldBlock = 'o', // It is freed or resized.
    Result = 'r',   // The new block is stored here, and the function returns 0.
    String = 's',   // The new block is a copy of it.
  };

  llvm::StringLiteral name;
  llvm::StringLiteral roles;
  bool isOftenIndirect = false; // Programs keep pointers to it, as in a table of hooks.

  bool allocates() const { return roles.contains(Factor) || roles.contains(String); }
  // Whether it can be called with this type.
  bool fits(const llvm::FunctionType &type) const;
};

llvm::ArrayRef<HeapFunction> heapFunctions();

// Returns null unless `function` is one of them, or the program's replacement for one.
const HeapFunction *heapFunctionOf(const llvm::Function &function);

} // namespace instr
#endif
