#ifndef INSTR_MATCH_FINGERPRINT_DIFF_H
#define INSTR_MATCH_FINGERPRINT_DIFF_H

#include <llvm/ADT/ArrayRef.h>

namespace instr {

constexpr uint32_t Unmatched = UINT32_MAX;

// For each fingerprint in `now`, the index of the same site in `then`, or Unmatched.
std::vector<uint32_t> align(llvm::ArrayRef<uint64_t> now, llvm::ArrayRef<uint64_t> then);

} // namespace instr
#endif
