// Hashes that are stored in feedback, and so must be the same in every process and LLVM version.
#ifndef INSTR_SUPPORT_HASH_H
#define INSTR_SUPPORT_HASH_H

#include "abi/hash_abi.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/xxhash.h>

namespace instr {

class Hash {
public:
  Hash &add(uint64_t value) {
    state = instr_hash_step(state, value);
    return *this;
  }
  Hash &add(llvm::StringRef text) { return add(llvm::xxh3_64bits(text)); }
  uint64_t value() const { return state; }

private:
  uint64_t state = INSTR_HASH_START;
};

} // namespace instr
#endif
