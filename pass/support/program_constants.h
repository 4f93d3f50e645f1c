#ifndef INSTR_SUPPORT_PROGRAM_CONSTANTS_H
#define INSTR_SUPPORT_PROGRAM_CONSTANTS_H

#include <llvm/ADT/ArrayRef.h>

#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace instr {

// The numbers that a module's source spells out and hands on, which therefore are no secrets. See
// abi/public_values.h for the rule that they are part of.
class ProgramConstants {
public:
  ProgramConstants() = default;
  // The module must be as Clang emitted it, so that the result is the same at every -O level.
  explicit ProgramConstants(const llvm::Module &module);

  // Whether the value may be recorded, or put in a binary. A real is given by its double's bits.
  bool isPublic(uint64_t value, bool isReal) const;

  // Those that are neither small nor powers of two, in rising order.
  llvm::ArrayRef<uint64_t> values() const { return sorted; }

private:
  std::vector<uint64_t> sorted;
};

} // namespace instr
#endif
