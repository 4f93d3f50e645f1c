#ifndef INSTR_MATCH_FINGERPRINT_DIFF_H
#define INSTR_MATCH_FINGERPRINT_DIFF_H

#include "match/record_sums.h"

#include <llvm/ADT/ArrayRef.h>

namespace instr {

constexpr uint32_t Unmatched = UINT32_MAX;

// For each fingerprint in `now`, the index of the same site in `then`, or Unmatched.
std::vector<uint32_t> align(llvm::ArrayRef<uint64_t> now, llvm::ArrayRef<uint64_t> then);

// Gives each site the record that `align` pairs it with. The records have only the bits of their
// fingerprints that are in `mask`.
template <class Sites>
RecordList pairUp(const Sites &sites, llvm::ArrayRef<const fb_record *> records,
                  uint64_t mask = UINT64_MAX) {
  llvm::SmallVector<uint64_t> now;
  llvm::SmallVector<uint64_t> then;
  for (const auto &site : sites)
    now.push_back(site.fingerprint & mask);
  for (const fb_record *record : records)
    then.push_back(record->fingerprint);
  RecordList result;
  for (const uint32_t index : align(now, then))
    result.push_back(index == Unmatched ? nullptr : records[index]);
  return result;
}

template <class Sites> RecordList pairUp(const Sites &sites, llvm::ArrayRef<fb_record> records) {
  return pairUp(sites, llvm::to_vector(llvm::make_pointer_range(records)));
}

} // namespace instr
#endif
