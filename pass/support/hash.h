// Hashes that are stored in feedback, and so must be the same in every process and LLVM version.
#ifndef INSTR_SUPPORT_HASH_H
#define INSTR_SUPPORT_HASH_H

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/xxhash.h>

namespace instr {

class Hash {
public:
  Hash &add(uint64_t value) {
    state = (state ^ value) * 0x9e3779b97f4a7c15;
    state ^= state >> 29;
    return *this;
  }
  Hash &add(llvm::StringRef text) { return add(llvm::xxh3_64bits(text)); }
  uint64_t value() const { return state; }

private:
  uint64_t state = 0x243f6a8885a308d3;
};

} // namespace instr
#endif
