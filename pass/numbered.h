// Describes the functions whose names contain a number that the compiler chose: lambdas, members of
// unnamed and local classes, templates instantiated on any of those, OpenMP regions, Clang's Blocks
// and static initialisers. An edit can give such a name to another function, so training stores
// keys that do not depend on the numbers, and renumber.h matches by them.
#ifndef INSTR_NUMBERED_H
#define INSTR_NUMBERED_H

#include "source_sites.h"

#include <llvm/ADT/MapVector.h>

#include <array>

namespace llvm {
class Function;
class Module;
} // namespace llvm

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

// The module must be as Clang emitted it, with its markers still in place.
NumberedFunctions findNumberedFunctions(const llvm::Module &module, const SourceSites &source);

} // namespace instr
#endif
