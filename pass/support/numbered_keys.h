// The keys by which a function whose name contains a number is matched; see sites/numbered.h.
#ifndef INSTR_SUPPORT_NUMBERED_KEYS_H
#define INSTR_SUPPORT_NUMBERED_KEYS_H

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Function.h>

#include <array>

namespace instr {

// The keys are stored in this order. Each but the first also covers the numbered functions that the
// function uses, which is what tells `std::sort` on one lambda from `std::sort` on another.
enum NumberedKey : uint8_t {
  StemKey,     // The name without its numbers. Only functions that share it can be confused.
  ExactKey,    // The next two, the function's numbered users, and how many twins it has.
  CodeKey,     // The operations, constants and names in its code.
  VariableKey, // The name of the variable that a lambda initialises, or 0.
  NumberedKeyCount,
};

using NumberedKeys = std::array<uint64_t, NumberedKeyCount>;
using NumberedFunctions = llvm::MapVector<const llvm::Function *, NumberedKeys>;

} // namespace instr
#endif
