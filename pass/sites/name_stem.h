// Recognises symbol names that contain a number of the compiler's choosing.
#ifndef INSTR_SITES_NAME_STEM_H
#define INSTR_SITES_NAME_STEM_H

#include <cstdint>
#include <optional>

namespace llvm {
class GlobalValue;
} // namespace llvm

namespace instr {

// A hash of the symbol's name without those numbers, or nothing if the name cannot have any. The
// first of a series often has no number, and gets the same stem as the rest.
std::optional<uint64_t> stemOf(const llvm::GlobalValue &symbol);

} // namespace instr
#endif
